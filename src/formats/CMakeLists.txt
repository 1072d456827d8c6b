pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET GLOBAL simdjson libzstd zlib
                  babeltrace2 libarchive libpcre2-8)
pythia_module(formats USES pythia_assemble pythia_binary pythia_trace PkgConfig::format_libraries)
