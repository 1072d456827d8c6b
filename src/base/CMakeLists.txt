pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pythia_module(base USES PkgConfig::xxhash Threads::Threads m)
