hostfit_library(hostfit_server)
target_include_directories(hostfit_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostfit_server PUBLIC hostfit::common hostfit::plan_classes hostfit_cli
                      Threads::Threads)

foreach(part fleet http import inspect keys learning project scheduler selection serve store web)
  add_subdirectory(${part})
endforeach()

add_executable(hostfit-server main.cpp)
target_link_libraries(hostfit-server PRIVATE hostfit_server)

# They go into the program itself: nothing names them, so a library would leave them out.
set(HOSTFIT_PLAN_FUNCTIONS "" CACHE STRING "C++ files whose plan-class functions hostfit-server gets")
foreach(file IN LISTS HOSTFIT_PLAN_FUNCTIONS)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  target_sources(hostfit-server PRIVATE ${file})
endforeach()
