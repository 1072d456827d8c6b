file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(pythia_cli ${sources})
set_target_properties(pythia_cli PROPERTIES
  OUTPUT_NAME pythia
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(pythia_cli PRIVATE PYTHIA_VERSION="${PROJECT_VERSION}"
  PYTHIA_LIBRARIES_FROM_PROGRAMS="${libraries_from_programs}")
add_dependencies(pythia_cli pythia_runtime)
target_link_libraries(pythia_cli PRIVATE pythia_checkup pythia_control pythia_dossier pythia_fetch
                                         pythia_node pythia_oversight pythia_report pythia_server)
install(TARGETS pythia_cli)
