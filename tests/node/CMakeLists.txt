pythia_unit_tests(node USES pythia_node test_outline)
