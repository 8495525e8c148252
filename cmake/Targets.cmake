# How libraries and programs are declared.

# Sanitizers go on target by target: code that shares a process with a vendor's driver
# (the probe, the fake driver, the example apps) stays free of them.
function(hostfit_sanitize target)
  if(HOSTFIT_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${HOSTFIT_SANITIZE}
                           -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${HOSTFIT_SANITIZE})
  endif()
endfunction()

function(hostfit_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Compiles the target's files of each folder as one, so that headers and templates are worked
# through once. Private names must therefore differ within a folder.
function(hostfit_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HOSTFIT_UNITY} UNITY_BUILD_MODE GROUP)
  # At the very end, since subfolders may still add files.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]]
                                           CALL hostfit_group_by_folder ${target})")
endfunction()

# The C++ files in and below the given folders, without those for another operating system.
function(hostfit_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  if(WIN32)
    list(FILTER files EXCLUDE REGEX "(^|/)linux/")
  else()
    list(FILTER files EXCLUDE REGEX "(^|/)windows/")
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# This makes a first build quicker, but ties its results to one folder, so ccache cannot share them.
if(HOSTFIT_PRECOMPILE)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(hostfit_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(hostfit_headers PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(hostfit_headers PRIVATE <algorithm> <array> <chrono> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span> <string> <unordered_map>
    <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
  hostfit_sanitize(hostfit_headers)
endif()

# A static library of the product.
function(hostfit_library target)
  add_library(${target} STATIC ${ARGN})
  target_link_libraries(${target} PUBLIC fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  hostfit_sanitize(${target})
  hostfit_unite(${target})
  if(HOSTFIT_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM hostfit_headers)
  endif()
endfunction()
