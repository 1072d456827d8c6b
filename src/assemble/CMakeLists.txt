pythia_module(assemble USES pythia_trace)
