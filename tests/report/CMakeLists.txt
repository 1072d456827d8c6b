pythia_unit_tests(report USES pythia_report)
