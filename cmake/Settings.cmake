# Options and compiler settings that every target shares.

option(HOSTFIT_PROGRAMS "Build the programs as well as the libraries" ${PROJECT_IS_TOP_LEVEL})
option(HOSTFIT_SERVER "Build the engine, the server and the tests as well as the client" ON)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and benchmarks" ON)
endif()
option(HOSTFIT_UNITY "Compile the files of each folder as one, which is several times faster" ON)
option(HOSTFIT_PRECOMPILE "Precompile the standard headers in place of using ccache" OFF)
option(HOSTFIT_WERROR "Treat compiler warnings as errors" OFF)
set(HOSTFIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

# The folders from which code that calls the operating system is taken.
if(WIN32)
  set(HOSTFIT_OS windows)
  add_compile_definitions(WIN32_LEAN_AND_MEAN)
  include_directories(SYSTEM ${HOSTFIT_WINDOWS_LIBRARIES}/include)
else()
  set(HOSTFIT_OS linux)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -fno-semantic-interposition -ffunction-sections)
add_link_options(-Wl,--gc-sections)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Or files past 2 GiB, and inode numbers past 32 bits, make stat and readdir fail.
  add_compile_definitions(_FILE_OFFSET_BITS=64)
  # On ARM, g++ would note at every turn that it passes some arguments otherwise than g++ 6 did.
  add_compile_options(-Wno-psabi)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises these inside its own std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
else()
  # clang raises this inside std::stable_sort of libstdc++ 12.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(HOSTFIT_WERROR)
  add_compile_options(-Werror)
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
if(HOSTFIT_PROGRAMS)
  find_package(PkgConfig REQUIRED)
endif()
find_package(Threads REQUIRED)

# Paths are made relative, so that checkouts in different folders share one compiler cache.
find_program(HOSTFIT_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND HOSTFIT_CCACHE AND NOT HOSTFIT_PRECOMPILE
   AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      ${HOSTFIT_CCACHE})
  add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
endif()
