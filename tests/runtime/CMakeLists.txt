# The library hides these parts, so they are compiled again. tests/sdk covers it as a whole.
set(runtime ${PROJECT_SOURCE_DIR}/src/runtime)
add_library(runtime_parts STATIC
  ${runtime}/agent/mail.c ${runtime}/names.c ${runtime}/service_name.c)
target_link_libraries(runtime_parts PUBLIC pythia_wire)
pythia_unit_tests(runtime USES runtime_parts pythia_base)
