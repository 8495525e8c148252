cmake_minimum_required(VERSION 3.25)
project(hostfit VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds what a machine can really run, and picks the build for it")

include(cmake/Settings.cmake)

add_subdirectory(common)
if(HOSTFIT_SERVER)
  add_subdirectory(plan_classes)
  add_subdirectory(c_api)
endif()

if(HOSTFIT_PROGRAMS)
  add_subdirectory(client)
  if(HOSTFIT_SERVER)
    add_subdirectory(server)
  endif()
  add_subdirectory(examples)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING AND HOSTFIT_SERVER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
