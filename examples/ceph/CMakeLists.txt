# The example uses Pythia only as any other program would: through the SDK.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ceph ${sources})
target_link_libraries(ceph PRIVATE pythia_runtime Threads::Threads)
# Reports then name the source files from the top of the project.
target_compile_options(ceph PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
