pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(store_zstd REQUIRED IMPORTED_TARGET libzstd)
pythia_module(store USES pythia_client pythia_trace PkgConfig::sqlite PkgConfig::store_zstd m)
