# The zip for Windows: cmake --build BUILD --target package

install(TARGETS hostfit hostfit-launcher hostfit-probe hostfit-report RUNTIME DESTINATION .)
install(DIRECTORY docs DESTINATION .)
install(FILES README.md DESTINATION .)
install(FILES LICENSE RENAME LICENSE.txt DESTINATION .)
install(DIRECTORY ${HOSTFIT_WINDOWS_LIBRARIES}/licenses DESTINATION .)
install(FILES packaging/licenses.txt RENAME README.txt DESTINATION licenses)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME hostfit-${PROJECT_VERSION}-windows-x64)
set(CPACK_STRIP_FILES ON)
include(CPack)
