# What `cmake --install` copies, in the components client, server, dev and example.
# Nothing installed holds an absolute path, apart from the systemd unit.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(HOSTFIT_SERVER)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hostfit)
  foreach(library c common plan_classes)
    set_target_properties(hostfit_${library} PROPERTIES EXPORT_NAME ${library})
  endforeach()
  install(TARGETS hostfit_c hostfit_common hostfit_plan_classes EXPORT hostfit
          ARCHIVE COMPONENT dev LIBRARY COMPONENT dev
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY c_api/include/ common/include/ plan_classes/include/ TYPE INCLUDE COMPONENT dev)
  install(EXPORT hostfit NAMESPACE hostfit:: FILE hostfit-targets.cmake DESTINATION ${package_dir}
          COMPONENT dev)
  write_basic_package_version_file(hostfit-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES cmake/hostfit-config.cmake ${PROJECT_BINARY_DIR}/hostfit-config-version.cmake
          DESTINATION ${package_dir} COMPONENT dev)
endif()

if(NOT HOSTFIT_PROGRAMS)
  return()
endif()

# A program, with the manual page and completion that it writes about itself, and the manual.
function(hostfit_install_program program component)
  set(made ${PROJECT_BINARY_DIR}/reference)
  add_custom_command(OUTPUT ${made}/${program}.1 ${made}/${program}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${made}
    COMMAND ${program} --man-page > ${made}/${program}.1
    COMMAND ${program} --bash-completion > ${made}/${program}
    DEPENDS ${program})
  add_custom_target(${program}-reference ALL DEPENDS ${made}/${program}.1)
  install(TARGETS ${program} RUNTIME COMPONENT ${component})
  install(FILES ${made}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
  install(FILES ${made}/${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          COMPONENT ${component})
  set(docs ${CMAKE_INSTALL_DATADIR}/doc/${program})
  install(DIRECTORY docs DESTINATION ${docs} COMPONENT ${component})
  install(FILES CHANGELOG.md README.md DESTINATION ${docs} COMPONENT ${component})
  install(FILES LICENSE RENAME copyright DESTINATION ${docs} COMPONENT ${component})
endfunction()

hostfit_install_program(hostfit client)
install(TARGETS hostfit-probe hostfit-report RUNTIME COMPONENT client)

if(HOSTFIT_SERVER)
  hostfit_install_program(hostfit-server server)
  install(FILES packaging/hostfit-server.service DESTINATION lib/systemd/system COMPONENT server)
endif()

install(DIRECTORY ${PROJECT_BINARY_DIR}/example-project DESTINATION lib/hostfit
        USE_SOURCE_PERMISSIONS COMPONENT example)

include(packaging/Packages.cmake)
