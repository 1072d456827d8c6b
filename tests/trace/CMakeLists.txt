pythia_unit_tests(trace USES pythia_trace)
