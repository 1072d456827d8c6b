pythia_unit_tests(stats USES pythia_stats)
