# End-to-end tests: each test_*.py drives the real binary.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  string(REGEX REPLACE "^test" "command" name ${stem})
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "PYTHIA_BUILD=${PROJECT_BINARY_DIR}"
    SKIP_RETURN_CODE 77
    TIMEOUT 600)
endforeach()

add_executable(shop programs/shop.c)
target_link_libraries(shop PRIVATE Pythia::pythia)

pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
add_executable(confine programs/confine.c)
target_compile_options(confine PRIVATE -fno-sanitize=all)
target_link_options(confine PRIVATE -fno-sanitize=all)
target_link_libraries(confine PRIVATE PkgConfig::seccomp)

# Programs that stand for other people's: optimised, and with no instrumentation of any kind.
foreach(program backend relay)
  add_executable(${program} programs/${program}.c)
  target_compile_options(${program} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  target_link_libraries(${program} PRIVATE Threads::Threads)
endforeach()
