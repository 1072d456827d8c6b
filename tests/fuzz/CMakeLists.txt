# One program holds every target. It replays the committed inputs, unless it is built for libFuzzer.
file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
add_executable(fuzz ${sources} checks.c edits.c libfuzzer.c stand_in_store.c targets.c
  ../advice/random_execution.c ../advice/rig.c ../store/samples.c
  ${PROJECT_SOURCE_DIR}/src/runtime/agent/mail.c ${PROJECT_SOURCE_DIR}/src/runtime/weave/members.c)
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(fuzz PRIVATE -UNDEBUG)
target_link_libraries(fuzz PRIVATE pythia_fetch pythia_oversight pythia_server PkgConfig::cmocka)

# What would reach a socket, a file or a process has a STAND_IN in the target that gets there.
foreach(function addresses_has_listener channel_read channel_write client_call client_reply_header
                 clock_getcpuclockid debug_file_of debug_file_open fopen live_plane_as_plane
                 live_plane_find_function live_plane_list_processes live_plane_reinstall_queries
                 nanosleep open procfs_find_thread record_cost_measure_ns timebase_open
                 workers_start_quiet)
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
