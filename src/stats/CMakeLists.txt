pythia_module(stats USES pythia_base)
