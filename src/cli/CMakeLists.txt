file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(pythia_cli ${sources})
set_target_properties(pythia_cli PROPERTIES
  OUTPUT_NAME pythia
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(pythia_cli PRIVATE PYTHIA_VERSION="${PROJECT_VERSION}")
target_link_libraries(pythia_cli PRIVATE pythia_control pythia_formats pythia_node pythia_report)
install(TARGETS pythia_cli)
