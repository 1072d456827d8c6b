pythia_module(audit USES pythia_base)
