pythia_unit_tests(base USES pythia_base)
