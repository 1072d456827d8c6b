pythia_module(report USES pythia_query pythia_result)
