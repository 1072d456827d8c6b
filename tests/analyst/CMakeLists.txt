pythia_unit_tests(analyst USES pythia_server)
