pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl)
pythia_module(client USES pythia_base PkgConfig::curl)
