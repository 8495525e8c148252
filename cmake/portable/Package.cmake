# The archive of the portable client: cmake --build BUILD --target archive
include(${PROJECT_SOURCE_DIR}/cmake/BoincPlatform.cmake)
boinc_platform(platform)
set(name hostfit-${PROJECT_VERSION}-${platform})

find_package(OpenSSL REQUIRED)
target_link_libraries(hostfit_reporter PRIVATE OpenSSL::SSL)
target_link_libraries(hostfit_client PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(hostfit_protocol PRIVATE HOSTFIT_OWN_OPENSSL)

install(TARGETS hostfit hostfit-probe hostfit-report RUNTIME DESTINATION .)
install(DIRECTORY docs DESTINATION .)
install(FILES README.md DESTINATION .)
install(FILES LICENSE RENAME LICENSE.txt DESTINATION .)
install(DIRECTORY ${HOSTFIT_PORTABLE_LIBRARIES}/licenses DESTINATION .)
install(FILES packaging/licenses.txt RENAME README.txt DESTINATION licenses)

# The archive holds no dates and no owners, so that the same sources give the same bytes.
add_custom_target(archive
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${name}
  COMMAND ${CMAKE_COMMAND} --install . --strip --prefix ${name} > /dev/null
  COMMAND tar --create --file ../${name}.tar.gz "--use-compress-program=gzip -9n" --sort=name
          --mtime=2000-01-01T00:00Z --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX ${name}
  DEPENDS hostfit hostfit-probe hostfit-report VERBATIM)
