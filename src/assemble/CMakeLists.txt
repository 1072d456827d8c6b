pythia_module(assemble USES pythia_trace)

# The names of this machine's system calls, from the compiler's own headers.
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include sys/syscall.h -x c /dev/null
                OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define SYS_[a-z0-9_]+" names "${macros}")
list(SORT names)
list(TRANSFORM names REPLACE "#define SYS_(.+)" "[SYS_\\1] = \"\\1\",\n")
string(JOIN "" rows "#include <sys/syscall.h>\n" ${names})
file(CONFIGURE OUTPUT system_call_names.inc CONTENT "${rows}")
target_include_directories(pythia_assemble PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
