pythia_module(report USES pythia_result)
