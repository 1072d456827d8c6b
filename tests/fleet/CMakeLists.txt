pythia_unit_tests(fleet USES pythia_fleet)
