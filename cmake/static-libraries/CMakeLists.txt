# The libraries that the Windows client and the portable Linux client carry within them.
# scripts/static-libraries builds this project, with Debian's packages unpacked in SOURCES.
# Projects hand these clients on, so no library here may oblige them to offer source.
cmake_minimum_required(VERSION 3.25)
project(hostfit_static_libraries LANGUAGES C CXX)

function(install_licence library file)
  file(REAL_PATH ${file} file)
  install(FILES ${file} RENAME ${library}.txt DESTINATION licenses)
endfunction()

add_compile_options(-w -ffunction-sections -ffile-prefix-map=${SOURCES}/=)
set(BUILD_TESTING OFF)
set(FMT_INSTALL ON CACHE BOOL "")
add_subdirectory(${SOURCES}/fmtlib fmtlib)
add_subdirectory(${SOURCES}/tinyxml2 tinyxml2)

# Debian's own libcurl.a needs libidn2 and librtmp, which are under the LGPL, and much else.
# curl's CMake project would take longer to work out its settings than all of this takes to compile.
set(curl ${SOURCES}/curl)
file(GLOB curl_files ${curl}/lib/*.c ${curl}/lib/vauth/*.c ${curl}/lib/vquic/*.c
     ${curl}/lib/vtls/*.c)
add_library(curl STATIC ${curl_files})
target_include_directories(curl PRIVATE ${curl}/include ${curl}/lib)
target_compile_definitions(curl PRIVATE BUILDING_LIBCURL CURL_STATICLIB HTTP_ONLY ENABLE_IPV6
                           CURL_DISABLE_ALTSVC CURL_DISABLE_COOKIES CURL_DISABLE_DOH
                           CURL_DISABLE_HSTS CURL_DISABLE_NETRC)
target_precompile_headers(curl PRIVATE ${curl}/lib/curl_setup.h)
install(TARGETS curl)
install(DIRECTORY ${curl}/include/curl TYPE INCLUDE)

# The example app links against a stand-in for the system's OpenCL loader, made of these names.
file(READ /usr/include/CL/cl.h header)
string(REGEX MATCHALL "\ncl[A-Z][A-Za-z0-9]+" opencl_functions "${header}")
list(REMOVE_DUPLICATES opencl_functions)

if(WIN32)
  include(windows.cmake)
else()
  include(linux.cmake)
endif()

# These are headers alone, and the same for every system.
install(DIRECTORY /usr/include/CL /usr/include/CLI /usr/include/nlohmann TYPE INCLUDE)
install(DIRECTORY /usr/share/cmake/CLI11 /usr/share/cmake/nlohmann_json DESTINATION share/cmake)

foreach(package curl fmtlib tinyxml2)
  install_licence(${package} ${SOURCES}/${package}/debian/copyright)
endforeach()
install_licence(cli11 /usr/share/doc/libcli11-dev/copyright)
install_licence(nlohmann-json /usr/share/doc/nlohmann-json3-dev/copyright)
install_licence(opencl-headers /usr/share/doc/opencl-c-headers/copyright)
install_licence(Apache-2.0 /usr/share/common-licenses/Apache-2.0)
install_licence(versions ${SOURCES}/versions)
