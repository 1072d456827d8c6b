pythia_module(fetch USES pythia_client pythia_formats)
