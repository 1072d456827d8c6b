pythia_module(server USES pythia_analysis pythia_fleet pythia_formats pythia_net pythia_page
                     pythia_report pythia_store)

# The API's description is served from within the program.
set(openapi ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${openapi})
file(READ ${openapi} digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters ${digits})
file(CONFIGURE OUTPUT openapi.c CONTENT "const char openapi_text[] = { @characters@ 0 };\n" @ONLY)
target_sources(pythia_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/openapi.c)
