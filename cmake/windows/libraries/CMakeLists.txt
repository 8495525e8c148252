# The libraries that Debian does not ship for Windows. scripts/build-windows builds this project,
# with Debian's source packages unpacked in SOURCES.
cmake_minimum_required(VERSION 3.25)
project(hostfit_windows_libraries LANGUAGES C CXX)

add_compile_options(-w -ffunction-sections)
set(BUILD_TESTING OFF)
set(FMT_INSTALL ON CACHE BOOL "")
add_subdirectory(${SOURCES}/fmtlib fmtlib)
add_subdirectory(${SOURCES}/tinyxml2 tinyxml2)

# curl ships its configuration for Windows ready-made. Its own CMake project would take longer to
# work that out again than all of this takes to compile.
set(curl ${SOURCES}/curl)
file(GLOB curl_files ${curl}/lib/*.c ${curl}/lib/vauth/*.c ${curl}/lib/vquic/*.c
     ${curl}/lib/vtls/*.c)
add_library(curl STATIC ${curl_files})
target_include_directories(curl PRIVATE ${curl}/include ${curl}/lib)
target_compile_definitions(curl PRIVATE BUILDING_LIBCURL CURL_STATICLIB HTTP_ONLY ENABLE_IPV6
                           USE_SCHANNEL USE_WINDOWS_SSPI CURL_DISABLE_ALTSVC CURL_DISABLE_COOKIES
                           CURL_DISABLE_DOH CURL_DISABLE_HSTS CURL_DISABLE_NETRC)
target_precompile_headers(curl PRIVATE ${curl}/lib/curl_setup.h)
install(TARGETS curl)
install(DIRECTORY ${curl}/include/curl TYPE INCLUDE)

# For the example app: an import library for the OpenCL.dll that graphics drivers install.
file(READ /usr/include/CL/cl.h header)
string(REGEX MATCHALL "\ncl[A-Z][A-Za-z0-9]+" functions "${header}")
list(REMOVE_DUPLICATES functions)
file(WRITE ${PROJECT_BINARY_DIR}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS" ${functions} "\n")
execute_process(COMMAND ${triple}-dlltool -d OpenCL.def -l libOpenCL.a
                WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${PROJECT_BINARY_DIR}/libOpenCL.a TYPE LIB)

# On Windows, the std::filesystem::path of g++ 12.2 writes UTF-8 but reads Latin-1. A copy of its
# header, which is found first, is made to read UTF-8 as later releases do.
find_file(path_header bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
          NO_CMAKE_FIND_ROOT_PATH NO_DEFAULT_PATH REQUIRED)
file(READ ${path_header} text)
string(REGEX REPLACE "struct _UCvt : std::codecvt<wchar_t, char, std::mbstate_t>[^;]*"
       "std::codecvt_utf8_utf16<wchar_t> __cvt" text "${text}")
file(WRITE ${PROJECT_BINARY_DIR}/fs_path.h "${text}")
install(FILES ${PROJECT_BINARY_DIR}/fs_path.h DESTINATION include/bits)

# These are headers alone, and the same for every system.
install(DIRECTORY /usr/include/CL /usr/include/CLI /usr/include/nlohmann TYPE INCLUDE)
install(DIRECTORY /usr/share/cmake/CLI11 /usr/share/cmake/nlohmann_json DESTINATION share/cmake)

foreach(package curl fmtlib tinyxml2)
  install(FILES ${SOURCES}/${package}/debian/copyright RENAME ${package}.txt DESTINATION licenses)
endforeach()
foreach(package gcc-mingw-w64-base libcli11-dev libgcrypt-mingw-w64-dev libgpg-error-mingw-w64-dev
                mingw-w64-common nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt DESTINATION licenses)
endforeach()
install(FILES /usr/share/common-licenses/LGPL-2.1 RENAME LGPL-2.1.txt DESTINATION licenses)
