# Also for the tests of the node and the SDK.
add_library(test_outline STATIC outline/outline.c)
target_include_directories(test_outline PUBLIC outline)
target_link_libraries(test_outline PUBLIC pythia_trace)

pythia_unit_tests(assemble USES pythia_assemble test_outline)
