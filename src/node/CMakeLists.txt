# Of control, it uses only the header plane.h.
pythia_module(node USES pythia_assemble pythia_wire pythia_checkup pythia_inject pythia_config
                   pythia_result pythia_query pythia_stats)

pkg_check_modules(bpf REQUIRED IMPORTED_TARGET GLOBAL libbpf>=1.0)
target_link_libraries(pythia_node PUBLIC PkgConfig::bpf)

# The eBPF programs are built into the binary. Their headers need this machine's <asm/types.h>.
find_program(PYTHIA_BPF_COMPILER clang REQUIRED)
set(tap_object ${CMAKE_CURRENT_BINARY_DIR}/tap.bpf.o)
set(tap_includes ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} ${bpf_INCLUDE_DIRS})
list(TRANSFORM tap_includes PREPEND -idirafter)
file(GLOB tap_sources CONFIGURE_DEPENDS kernel/bpf/*)
add_custom_command(OUTPUT ${tap_object}
  COMMAND ${PYTHIA_BPF_COMPILER} -target bpf -O2 -g -Wall $<$<BOOL:${PYTHIA_WERROR}>:-Werror>
          ${tap_includes} -c ${CMAKE_CURRENT_SOURCE_DIR}/kernel/bpf/tap.bpf.c -o ${tap_object}
  DEPENDS ${tap_sources}
  COMMAND_EXPAND_LISTS)

set_source_files_properties(${tap_sources} PROPERTIES HEADER_FILE_ONLY ON)
set_source_files_properties(kernel/tap.c PROPERTIES
  OBJECT_DEPENDS ${tap_object}
  COMPILE_DEFINITIONS TAP_OBJECT_PATH="${tap_object}")
