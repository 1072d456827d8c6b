pythia_unit_tests(advice USES pythia_query m)

# The engine as it is built to run inside other programs, for a look at its object files.
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-fsanitize=")
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/advice/*.c)
add_library(advice_freestanding STATIC ${sources})
target_include_directories(advice_freestanding PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_property(TARGET advice_freestanding PROPERTY COMPILE_OPTIONS ${options}
  -O2 -fPIC -fvisibility=hidden -fno-builtin -fno-stack-protector -Wframe-larger-than=448)
add_test(NAME advice_freestanding
  COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_freestanding.py)
set_property(TEST advice_freestanding PROPERTY ENVIRONMENT
  LIBRARY=$<TARGET_FILE:advice_freestanding> NM=${CMAKE_NM} OBJDUMP=${CMAKE_OBJDUMP})
