# Of control, it uses only the header plane.h.
pythia_module(node USES pythia_assemble pythia_wire pythia_checkup pythia_inject pythia_config
                   pythia_result)
