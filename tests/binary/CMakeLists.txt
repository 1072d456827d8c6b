if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

find_program(GCC gcc REQUIRED)
find_program(CLANG clang REQUIRED)
find_program(REDIS redis-server REQUIRED)
find_program(NGINX nginx PATHS /usr/sbin REQUIRED)
find_program(MEMCACHED memcached REQUIRED)

# The programs that the tests read have compilers and flags of their own, and none of the build's.
function(fixture name source)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/${source})
  add_custom_command(OUTPUT ${name} COMMAND ${ARGN} ${source} -o ${name} DEPENDS ${source})
  set(fixtures ${fixtures} ${name} PARENT_SCOPE)
endfunction()

set(build_id 0123456789abcdef)
fixture(subject-gcc-O0 subject.c ${GCC} -g -O0)
fixture(subject-gcc-O2 subject.c ${GCC} -g -O2 -Wl,--build-id=0x${build_id})
fixture(subject-gcc-dwarf4 subject.c ${GCC} -gdwarf-4 -O2)
fixture(subject-gcc-lines subject.c ${GCC} -g1 -O2)
fixture(subject-clang-O0 subject.c ${CLANG} -g -O0)
fixture(subject-clang-O2 subject.c ${CLANG} -g -O2)
fixture(subject-clang-dwarf4 subject.c ${CLANG} -gdwarf-4 -O2)
foreach(level O0 O2)
  fixture(classes-gcc-${level} classes.cpp ${GCC} -g -${level} -fno-exceptions)
  fixture(classes-clang-${level} classes.cpp ${CLANG} -std=c++17 -g -${level} -fno-exceptions)
endforeach()
fixture(hazards-pie hazards.S ${GCC} -fPIE -pie)
fixture(hazards-modern hazards.S ${GCC} -fPIE -pie -Wl,-z,ibtplt,-z,pack-relative-relocs)
fixture(hazards-fixed hazards.S ${GCC} -fno-PIE -no-pie)
fixture(descriptor descriptor.c ${GCC} -O2 -fPIC -shared -mtls-dialect=gnu2)

set(separate ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/separate.sh)
add_custom_command(OUTPUT stripped COMMAND sh ${separate} subject-gcc-O2 ${build_id}
                   DEPENDS ${separate} subject-gcc-O2)
add_custom_target(binary_fixture_files DEPENDS ${fixtures} stripped)

add_library(binary_fixtures INTERFACE)
add_dependencies(binary_fixtures binary_fixture_files)
target_compile_definitions(binary_fixtures INTERFACE FIXTURES="${CMAKE_CURRENT_BINARY_DIR}"
  REDIS_PATH="${REDIS}" NGINX_PATH="${NGINX}" MEMCACHED_PATH="${MEMCACHED}")
pythia_unit_tests(binary USES pythia_binary binary_fixtures ${CMAKE_DL_LIBS})
