pythia_module(control USES pythia_analysis)
