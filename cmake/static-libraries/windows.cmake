# Windows's own TLS does HTTPS. curl ships its configuration for Windows ready-made.
target_compile_definitions(curl PRIVATE USE_SCHANNEL USE_WINDOWS_SSPI)

# libsodium has no CMake project. With no definitions it takes its plain C code, which is enough.
set(sodium ${SOURCES}/libsodium/src/libsodium)
file(COPY ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION ${sodium}/include/sodium)
file(GLOB_RECURSE sodium_files ${sodium}/*.c)
add_library(sodium STATIC ${sodium_files})
target_include_directories(sodium PRIVATE ${sodium}/include/sodium)
target_compile_definitions(sodium PRIVATE CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN)
install(TARGETS sodium)
install(DIRECTORY ${sodium}/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)

file(WRITE ${PROJECT_BINARY_DIR}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS" ${opencl_functions} "\n")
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

install_licence(libsodium ${SOURCES}/libsodium/debian/copyright)
install_licence(gcc /usr/share/doc/gcc-mingw-w64-base/copyright)
install_licence(mingw-w64 /usr/share/doc/mingw-w64-common/copyright)
