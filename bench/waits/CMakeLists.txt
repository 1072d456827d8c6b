# They stand for other people's programs: optimised, and with no instrumentation of any kind.
add_executable(waits_server server.c orders.c locks.c computing.c resources.c plant.c work.c)
add_executable(waits_neighbour neighbour.c)
foreach(program waits_server waits_neighbour)
  target_sources(${program} PRIVATE common.c)
  target_compile_options(${program} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  target_link_libraries(${program} PRIVATE Threads::Threads)
endforeach()
