pythia_unit_tests(formats USES pythia_formats)
