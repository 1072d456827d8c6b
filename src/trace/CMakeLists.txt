pythia_module(trace USES pythia_base)
