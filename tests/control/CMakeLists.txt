pythia_unit_tests(control USES pythia_control)
