foreach(program sdk_cost advice_cost)
  add_executable(${program} ${program}.c bursts.c)
  target_link_libraries(${program} PRIVATE pythia_node Pythia::pythia)
endforeach()

add_executable(probed_calls probed_calls.c)
target_compile_options(probed_calls PRIVATE -O2 -g)

add_executable(hiccups hiccups.c)
add_executable(hiccups_sdk hiccups.c)
foreach(program hiccups hiccups_sdk)
  target_compile_options(${program} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  target_link_libraries(${program} PRIVATE Threads::Threads)
endforeach()
target_compile_definitions(hiccups_sdk PRIVATE WITH_SDK)
target_link_libraries(hiccups_sdk PRIVATE Pythia::pythia)

add_executable(store_costs store_costs.c store_traffic.c)
target_link_libraries(store_costs PRIVATE pythia_store)

add_subdirectory(waits)

add_executable(ingest_load ingest_load.c ingest_traffic.c)
target_link_libraries(ingest_load PRIVATE pythia_formats)
