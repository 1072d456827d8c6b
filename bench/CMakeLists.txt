add_executable(sdk_cost sdk_cost.c)
target_link_libraries(sdk_cost PRIVATE pythia_node Pythia::pythia)
