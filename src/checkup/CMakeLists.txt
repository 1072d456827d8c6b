pythia_module(checkup USES pythia_binary pythia_inject pythia_wire)
