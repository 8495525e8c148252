add_library(hostfit_exec_hook MODULE exec_hook.cpp)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  target_sources(hostfit_exec_hook PRIVATE short_readdir.cpp)
endif()
target_compile_options(hostfit_exec_hook PRIVATE -O2 -fno-exceptions -U_GLIBCXX_ASSERTIONS)
target_link_options(hostfit_exec_hook PRIVATE -Wl,--as-needed)
set_target_properties(hostfit_exec_hook PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/hooks/lib/${CMAKE_LIBRARY_ARCHITECTURE})

set(sources board_test.cpp stock_client_test.cpp)
set(libraries hostfit_client hostfit_test_machine hostfit_test_server)
if(CMAKE_CROSSCOMPILING)
  hostfit_test(arm_test SOURCES ${sources} LIBRARIES ${libraries} NEEDS example-project)
else()
  # Never built: it gives clang-tidy the commands for these files.
  add_library(arm_test OBJECT EXCLUDE_FROM_ALL ${sources} short_readdir.cpp)
  target_link_libraries(arm_test PRIVATE ${libraries})
endif()
target_compile_definitions(arm_test PRIVATE HOSTFIT_SYSROOT="${CMAKE_SYSROOT}")
