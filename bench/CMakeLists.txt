add_executable(sdk_cost sdk_cost.c)
target_link_libraries(sdk_cost PRIVATE pythia_node Pythia::pythia)

add_executable(probed_calls probed_calls.c)
target_compile_options(probed_calls PRIVATE -O2 -g)

add_subdirectory(waits)
