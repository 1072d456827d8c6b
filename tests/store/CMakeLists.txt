pythia_unit_tests(store USES pythia_store)
