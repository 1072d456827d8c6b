# The example uses Pythia only as any other program would: through the SDK.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(openstack ${sources})
target_include_directories(openstack PRIVATE .)
target_link_libraries(openstack PRIVATE pythia_runtime Threads::Threads m)
# Reports then name the source files from the top of the project.
target_compile_options(openstack PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
