# The library goes into programs that have no sanitizer's run time. Traps need none.
get_directory_property(options COMPILE_OPTIONS)
list(TRANSFORM options REPLACE "^-fsanitize=address,undefined$"
     "SHELL:-fsanitize=undefined -fsanitize-undefined-trap-on-error")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}" LINK_OPTIONS "")

file(GLOB sources CONFIGURE_DEPENDS *.c agent/*.c weave/*.c ../advice/*.c ../wire/*.c)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB probe_sources CONFIGURE_DEPENDS agent/x86_64/*.c)
  list(APPEND sources ${probe_sources} agent/x86_64/stubs.S)
  # They run amid live vector registers, so they may neither use them nor call memcpy().
  set_source_files_properties(${probe_sources} PROPERTIES
    COMPILE_OPTIONS "-mgeneral-regs-only;-minline-all-stringops;-fno-stack-protector;-fno-lto")
endif()
add_library(pythia_runtime SHARED ${sources})
add_library(Pythia::pythia ALIAS pythia_runtime)
target_include_directories(pythia_runtime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(pythia_runtime PRIVATE ${PROJECT_SOURCE_DIR}/src)
# Packing neighbouring words into vectors makes the hot paths longer, and stalls them.
target_compile_options(pythia_runtime PRIVATE -fno-tree-vectorize)
# So that the path of a request that is not recorded can be one stretch of code; see passing.h.
# Code that is made at link time would call the sanitizer's run time in place of its traps.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT PYTHIA_SANITIZE)
  target_compile_options(pythia_runtime PRIVATE -flto)
  target_link_options(pythia_runtime PRIVATE -flto -flto-partition=one)
endif()

# now: no lazy binding on a request's path. nodelete: threads run its code when they exit.
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/libpythia.map)
target_link_options(pythia_runtime PRIVATE
  LINKER:--version-script=${version_script} LINKER:-z,now LINKER:-z,nodelete)
set_target_properties(pythia_runtime PROPERTIES
  OUTPUT_NAME pythia
  EXPORT_NAME pythia
  SOVERSION 1
  C_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${version_script}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(PythiaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pythia.pc.in pythia.pc @ONLY)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Pythia)
install(TARGETS pythia_runtime EXPORT PythiaConfig LIBRARY COMPONENT sdk)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pythia TYPE INCLUDE COMPONENT sdk)
install(EXPORT PythiaConfig NAMESPACE Pythia:: DESTINATION ${package_folder} COMPONENT sdk)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/PythiaConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT sdk)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pythia.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT sdk)
