find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
find_package(zydis REQUIRED GLOBAL)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive)
pkg_check_modules(BINARY_FORMATS REQUIRED IMPORTED_TARGET GLOBAL libelf liblz4 libzstd)
pkg_check_modules(MARIADB REQUIRED IMPORTED_TARGET GLOBAL libmariadb)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

# Makes the folder the library hostfit_FOLDER. Its include path holds a link to that folder alone,
# so its headers can be included only by what depends on it.
function(hostfit_server_part folder)
  hostfit_sources(sources ${folder})
  list(REMOVE_ITEM sources cli/main.cpp)
  hostfit_library(hostfit_${folder} ${sources})
  set(view ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(hostfit_${folder} PUBLIC ${view})
  target_link_libraries(hostfit_${folder} PUBLIC hostfit::common Threads::Threads ${ARGN})
endfunction()

hostfit_server_part(records)
hostfit_server_part(binaries PRIVATE PkgConfig::BINARY_FORMATS Zydis::Zydis)
hostfit_server_part(catalog hostfit::plan_classes hostfit_binaries hostfit_protocol
                    PRIVATE OpenSSL::Crypto)
hostfit_server_part(decide hostfit_catalog hostfit_records PRIVATE hostfit_replay)
hostfit_server_part(steering hostfit_decide)
hostfit_server_part(survey hostfit_decide PRIVATE PkgConfig::ARCHIVE)
hostfit_server_part(store hostfit_records
                    PRIVATE hostfit_protocol hostfit_replay PkgConfig::MARIADB PkgConfig::SQLITE
                            ZLIB::ZLIB)
hostfit_server_part(releases hostfit_decide hostfit_store)
hostfit_server_part(fleet hostfit_releases hostfit_steering)
hostfit_server_part(boinc_db hostfit_decide hostfit_store)
hostfit_server_part(http PRIVATE CURL::libcurl PkgConfig::MICROHTTPD ZLIB::ZLIB)
hostfit_server_part(routes hostfit_fleet hostfit_steering hostfit_survey hostfit_http
                    PRIVATE OpenSSL::Crypto spdlog::spdlog)
hostfit_server_part(cli hostfit_routes hostfit_boinc_db hostfit_terminal)
add_subdirectory(routes/page)

add_executable(hostfit-server cli/main.cpp)
target_link_libraries(hostfit-server PRIVATE hostfit_cli)

# They go into the program itself: nothing names them, so a library would leave them out.
set(HOSTFIT_PLAN_FUNCTIONS "" CACHE STRING "C++ files whose plan-class functions hostfit-server gets")
foreach(file IN LISTS HOSTFIT_PLAN_FUNCTIONS)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  target_sources(hostfit-server PRIVATE ${file})
endforeach()
