pythia_module(result USES pythia_trace)
