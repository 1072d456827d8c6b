foreach(program sdk_cost advice_cost)
  add_executable(${program} ${program}.c bursts.c)
  target_link_libraries(${program} PRIVATE pythia_node Pythia::pythia)
endforeach()

add_executable(probed_calls probed_calls.c)
target_compile_options(probed_calls PRIVATE -O2 -g)

add_subdirectory(waits)
