# The subject is the traced program; the tests tell it which of its scenarios to play.
file(GLOB scenarios CONFIGURE_DEPENDS subject/*.c subject/*.cpp)
add_executable(sdk_subject ${scenarios})
target_link_libraries(sdk_subject PRIVATE Pythia::pythia Threads::Threads ${CMAKE_DL_LIBS})

add_library(sdk_plugin MODULE plugin/plugin.c)
target_link_libraries(sdk_plugin PRIVATE Pythia::pythia)
target_compile_definitions(sdk_subject PRIVATE PLUGIN_PATH="$<TARGET_FILE:sdk_plugin>")
add_dependencies(sdk_subject sdk_plugin)

add_library(sdk_subject_path INTERFACE)
target_compile_definitions(sdk_subject_path INTERFACE SUBJECT_PATH="$<TARGET_FILE:sdk_subject>")
add_dependencies(sdk_subject_path sdk_subject)
pythia_unit_tests(sdk USES pythia_node sdk_subject_path test_outline)

add_test(NAME sdk_install COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py)
set_property(TEST sdk_install PROPERTY ENVIRONMENT
  PYTHIA_BUILD=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
  LDFLAGS=$<$<BOOL:${PYTHIA_SANITIZE}>:-fsanitize=address,undefined>)
