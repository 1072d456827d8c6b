pythia_unit_tests(wire USES pythia_wire pythia_base)
