pythia_unit_tests(server USES pythia_server)
