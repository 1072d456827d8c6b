pythia_unit_tests(net USES pythia_net)
