pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET GLOBAL simdjson libzstd zlib)
pythia_module(formats USES pythia_trace PkgConfig::format_libraries)
