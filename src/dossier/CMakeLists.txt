pkg_check_modules(zlib REQUIRED IMPORTED_TARGET GLOBAL zlib)
pythia_module(dossier USES pythia_analysis pythia_page pythia_report PkgConfig::zlib)
