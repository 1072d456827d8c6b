pkg_check_modules(elf_libraries REQUIRED IMPORTED_TARGET GLOBAL libelf libdw zlib)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
pythia_module(binary USES pythia_base PkgConfig::elf_libraries ${ZYDIS_LIBRARY} ${IBERTY_LIBRARY})
