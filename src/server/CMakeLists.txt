pythia_module(server USES pythia_formats pythia_net pythia_store)
