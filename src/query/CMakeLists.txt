pythia_module(query USES pythia_advice pythia_result)
