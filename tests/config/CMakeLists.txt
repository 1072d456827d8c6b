pythia_unit_tests(config USES pythia_config)
