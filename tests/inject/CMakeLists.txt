if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

add_executable(inject_subject subject/main.c subject/work.c)
target_link_libraries(inject_subject PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(inject_subject PRIVATE -O2 -fno-sanitize=all -fomit-frame-pointer)
target_link_options(inject_subject PRIVATE -fno-sanitize=all)

add_library(inject_paths INTERFACE)
target_compile_definitions(inject_paths INTERFACE
  SUBJECT_PATH="$<TARGET_FILE:inject_subject>" LIBRARY_PATH="$<TARGET_FILE:pythia_runtime>")
add_dependencies(inject_paths inject_subject pythia_runtime)
pythia_unit_tests(inject USES pythia_inject pythia_node inject_paths)
