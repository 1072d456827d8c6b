# One program holds every target. It replays the committed inputs, unless it is built for libFuzzer.
file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
add_executable(fuzz ${sources} checks.c edits.c libfuzzer.c targets.c
  ../advice/random_execution.c ../advice/rig.c ../store/samples.c
  ${PROJECT_SOURCE_DIR}/src/runtime/weave/members.c)
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(fuzz PRIVATE -UNDEBUG)
target_link_libraries(fuzz PRIVATE pythia_fleet pythia_net PkgConfig::cmocka)

# What would reach a socket, a file or a process has a STAND_IN in the target that gets there.
foreach(function channel_read channel_write clock_getcpuclockid debug_file_of debug_file_open
                 live_plane_as_plane live_plane_find_function live_plane_list_processes
                 live_plane_reinstall_queries record_cost_measure_ns timebase_open)
  target_link_options(fuzz PRIVATE LINKER:--wrap=${function})
endforeach()

if(PYTHIA_FUZZ)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  target_compile_definitions(pythia_base PRIVATE PYTHIA_FUZZ)
  target_compile_definitions(pythia_formats PRIVATE PYTHIA_FUZZ)
else()
  target_sources(fuzz PRIVATE replay.c)
  add_test(NAME fuzz_replay COMMAND fuzz ${CMAKE_CURRENT_SOURCE_DIR})
endif()
