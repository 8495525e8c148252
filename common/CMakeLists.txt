find_package(tinyxml2 REQUIRED)

hostfit_library(hostfit_common
  formats/boinc_host_reader.cpp
  formats/boinc_message_reader.cpp
  formats/boinc_values.cpp
  formats/boinc_view.cpp
  formats/boinc_writer.cpp
  formats/host_codec.cpp
  formats/host_io.cpp
  formats/host_json.cpp
  formats/json_record.cpp
  model/device.cpp
  model/errors.cpp
  model/host.cpp
  model/version.cpp
  support/${HOSTFIT_OS}/files.cpp
  support/files.cpp
  support/json.cpp
  support/text.cpp
  support/wording.cpp
  support/xml_gate.cpp
  support/xml_tree.cpp
  support/xml_writer.cpp)
add_library(hostfit::common ALIAS hostfit_common)
target_include_directories(hostfit_common PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(hostfit_common PRIVATE tinyxml2::tinyxml2)

add_subdirectory(clinfo)
add_subdirectory(hardware)

if(NOT HOSTFIT_PROGRAMS)
  return()
endif()

add_subdirectory(report)

find_package(CLI11 REQUIRED)
hostfit_library(hostfit_cli cli/command_line.cpp cli/progress_bar.cpp cli/reference.cpp)
target_link_libraries(hostfit_cli PUBLIC hostfit_common PRIVATE CLI11::CLI11)
target_compile_definitions(hostfit_cli PUBLIC HOSTFIT_VERSION="${PROJECT_VERSION}")
