# End-to-end tests: each test_*.py drives the real binary.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  string(REGEX REPLACE "^test" "command" name ${stem})
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "PYTHIA_BUILD=${PROJECT_BINARY_DIR}"
    COST 3
    SKIP_RETURN_CODE 77
    TIMEOUT 600)
endforeach()

add_executable(shop programs/shop.c)
target_link_libraries(shop PRIVATE Pythia::pythia)

add_executable(teller programs/teller.c)
target_compile_options(teller PRIVATE -O2 -g -fno-sanitize=address)
target_link_options(teller PRIVATE -fno-sanitize=address)
target_link_libraries(teller PRIVATE Pythia::pythia)

file(GLOB sources CONFIGURE_DEPENDS programs/queried/*.c)
add_executable(queried ${sources})
target_link_libraries(queried PRIVATE Pythia::pythia Threads::Threads m)
# It waits within the C library, where an attach would take the address sanitizer for an allocator.
target_compile_options(queried PRIVATE -fno-sanitize=address)
target_link_options(queried PRIVATE -fno-sanitize=address)

pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
add_executable(confine programs/confine.c)
target_compile_options(confine PRIVATE -fno-sanitize=all)
target_link_options(confine PRIVATE -fno-sanitize=all)
target_link_libraries(confine PRIVATE PkgConfig::seccomp)

# Programs that stand for other people's: optimised, and with no instrumentation of any kind.
foreach(program backend busy chores counted latecomer locker relay sandboxed stuck styles twins
                unstoppable uploads)
  file(GLOB sources CONFIGURE_DEPENDS programs/${program}.c programs/${program}/*.c)
  add_executable(${program} ${sources})
  target_compile_options(${program} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  target_link_libraries(${program} PRIVATE Threads::Threads)
endforeach()
target_include_directories(latecomer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_options(styles PRIVATE -static)
target_link_libraries(sandboxed PRIVATE PkgConfig::seccomp)

add_executable(stuck_sdk programs/stuck.c)
target_compile_definitions(stuck_sdk PRIVATE WITH_SDK)
target_link_libraries(stuck_sdk PRIVATE Pythia::pythia Threads::Threads)

add_executable(hiccups_framed ${PROJECT_SOURCE_DIR}/bench/hiccups.c)
target_compile_options(hiccups_framed PRIVATE -O2 -g -fno-omit-frame-pointer -fno-sanitize=all)
target_link_options(hiccups_framed PRIVATE -fno-sanitize=all)
target_link_libraries(hiccups_framed PRIVATE Threads::Threads)

add_executable(profiled programs/profiled.c)
target_compile_options(profiled PRIVATE -O0 -finstrument-functions -fno-sanitize=all)
target_link_options(profiled PRIVATE -fno-sanitize=all)

# The hazards, as each compiler makes them, with and without optimisation.
set(hazards ${CMAKE_CURRENT_SOURCE_DIR}/programs/hazards)
file(GLOB hazard_sources CONFIGURE_DEPENDS ${hazards}/*.c ${hazards}/*.cpp)
set(hazard_programs)
foreach(compiler gcc clang)
  find_program(${compiler}_path ${compiler})
  if(NOT ${compiler}_path OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    continue()
  endif()
  foreach(level O0 O2)
    set(program hazards-${compiler}-${level})
    set(compile ${${compiler}_path} -${level} -g -D_GNU_SOURCE)
    add_custom_command(OUTPUT ${program} ${program}.so
      COMMAND ${compile} -pthread -rdynamic ${hazard_sources} -lstdc++ -lm -o ${program}
      COMMAND ${compile} -shared -fPIC ${hazards}/library/plugin.c -o ${program}.so
      DEPENDS ${hazard_sources} ${hazards}/hazards.h ${hazards}/library/plugin.c)
    list(APPEND hazard_programs ${program})
  endforeach()
endforeach()
add_custom_target(hazards ALL DEPENDS ${hazard_programs})

# On a busy machine, its servers need a real-time priority to wait only for what was planted.
execute_process(COMMAND chrt --rr 1 true RESULT_VARIABLE is_real_time_refused ERROR_QUIET)
if(is_real_time_refused)
  set_tests_properties(command_waits PROPERTIES RUN_SERIAL ON)
endif()

# The longest start first, so that the run does not end with one test alone.
function(take_about seconds)
  list(TRANSFORM ARGN PREPEND command_)
  set_tests_properties(${ARGN} PROPERTIES COST ${seconds})
endfunction()

take_about(40 attach fleet proxy run tutorials waits)
take_about(25 corpus_compare corpus_counts corpus_paths demo flows hunt no_inject rounds stalls)
take_about(15 bad_input clickhouse continuous event_clocks harmless kernel live_queries
              native_queries otel_sdk oversight privacy_live query readers replay run_page)
take_about(8 analyze convert odd_traces package query_random report_analyses serve_durability)

# They wait for whole searches, or read much, so CI leaves them out of its pass with sanitizers.
foreach(name attach audit clickhouse continuous corpus_compare corpus_counts corpus_paths demo
             event_clocks fleet flows hunt kernel live_queries native_queries no_inject otel_sdk
             oversight package proxy query query_random replay report_analyses rounds run run_page
             stalls surroundings tutorials waits)
  set_tests_properties(command_${name} PROPERTIES LABELS lengthy)
endforeach()
