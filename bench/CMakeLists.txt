foreach(program sdk_cost advice_cost)
  add_executable(${program} ${program}.c bursts.c)
  target_link_libraries(${program} PRIVATE pythia_node Pythia::pythia)
endforeach()

add_executable(probed_calls probed_calls.c)
target_compile_options(probed_calls PRIVATE -O2 -g)

add_executable(store_costs store_costs.c store_traffic.c)
target_link_libraries(store_costs PRIVATE pythia_store)

add_subdirectory(waits)

add_executable(ingest_load ingest_load.c ingest_traffic.c)
target_link_libraries(ingest_load PRIVATE pythia_formats)
