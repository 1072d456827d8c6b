pkg_check_modules(listener_libraries REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd libnghttp2 gnutls
                  zlib)
pythia_module(net USES pythia_base PkgConfig::listener_libraries)
