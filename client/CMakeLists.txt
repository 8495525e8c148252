hostfit_library(hostfit_client)
target_include_directories(hostfit_client PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostfit_client PUBLIC hostfit::common hostfit_terminal Threads::Threads)

add_executable(hostfit main.cpp)
target_link_libraries(hostfit PRIVATE hostfit_client)

foreach(part detect doctor probe process report survey system)
  add_subdirectory(${part})
endforeach()
if(WIN32)
  add_subdirectory(windows)
endif()
# Last, since it takes some of the files that the other parts have listed.
add_subdirectory(replay)
