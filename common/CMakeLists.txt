find_package(tinyxml2 REQUIRED)

hostfit_sources(sources formats hardware model support)
hostfit_library(hostfit_common ${sources})
add_library(hostfit::common ALIAS hostfit_common)
target_include_directories(hostfit_common PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(hostfit_common PRIVATE tinyxml2::tinyxml2)

if(NOT HOSTFIT_PROGRAMS)
  return()
endif()

add_subdirectory(protocol)

find_package(CLI11 REQUIRED)
hostfit_sources(sources terminal)
hostfit_library(hostfit_terminal ${sources})
target_link_libraries(hostfit_terminal PUBLIC hostfit_common PRIVATE CLI11::CLI11)
target_compile_definitions(hostfit_terminal PUBLIC HOSTFIT_VERSION="${PROJECT_VERSION}")
