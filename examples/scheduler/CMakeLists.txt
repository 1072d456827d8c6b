# An ordinary optimised program in every build: it stands for one that cannot be rebuilt.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(scheduler ${sources})
target_link_libraries(scheduler PRIVATE Threads::Threads)
target_compile_options(scheduler PRIVATE -O2 -g -fno-sanitize=all)
target_link_options(scheduler PRIVATE -fno-sanitize=all)
