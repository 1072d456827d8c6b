add_library(pythia_wire INTERFACE)
target_include_directories(pythia_wire INTERFACE ${PROJECT_SOURCE_DIR}/src)
