pythia_unit_tests(server USES pythia_server)
target_sources(server_formats PRIVATE ../store/fixture.c ../store/samples.c)
target_compile_definitions(server_formats PRIVATE FORMATS="${CMAKE_CURRENT_SOURCE_DIR}/formats")
