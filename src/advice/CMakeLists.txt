pythia_module(advice)
