file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hadoop ${sources})
target_link_libraries(hadoop PRIVATE Pythia::pythia Threads::Threads)
target_compile_options(hadoop PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# One file is all the programs, so that each process has a name of its own.
foreach(role DataNode RegionServer NodeManager FSREAD4M FSREAD64M HGET HSCAN MRSORT)
  file(CREATE_LINK hadoop ${CMAKE_CURRENT_BINARY_DIR}/${role} SYMBOLIC)
endforeach()
