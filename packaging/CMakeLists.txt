# What is installed beside the program and the SDK, and the Debian package of it all.
set(package pythia-trace)

function(install_manual form folder name)
  add_custom_command(OUTPUT ${name} COMMAND pythia_cli manual ${form} -o ${name} DEPENDS pythia_cli)
  set(manuals ${manuals} ${name} PARENT_SCOPE)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

install_manual(man ${CMAKE_INSTALL_MANDIR}/man1 pythia.1)
install_manual(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions pythia)
install_manual(zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _pythia)
install_manual(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d pythia.fish)
add_custom_target(manuals ALL DEPENDS ${manuals})

set(documents ${CMAKE_INSTALL_DATADIR}/doc/${package})
install(FILES ../README.md ../CONTRIBUTING.md ../LICENSE DESTINATION ${documents})
install(FILES copyright DESTINATION ${documents})
install(DIRECTORY ../docs ../examples DESTINATION ${documents})
install(DIRECTORY systemd/ DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME ${package})
set(CPACK_PACKAGE_CONTACT "The Pythia developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds out why some requests are slow")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Pythia finds where requests that should be alike differ, turns on
instrumentation just there, and names the cause. It works on unmodified native
programs, on programs that use its C SDK, and on OpenTelemetry, Jaeger and
Zipkin traces.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libc6-dbg)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
