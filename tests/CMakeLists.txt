find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(hostfit_test_support STATIC harness/files.cpp harness/process.cpp
            harness/stock_client.cpp)
target_include_directories(hostfit_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostfit_test_support PUBLIC hostfit::common GTest::gmock_main rapidcheck)
hostfit_unite(hostfit_test_support)
hostfit_sanitize(hostfit_test_support)

add_library(hostfit_test_paths STATIC harness/paths.cpp)
target_include_directories(hostfit_test_paths PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(hostfit_test_paths PRIVATE HOSTFIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           HOSTFIT_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(hostfit_test_support PUBLIC hostfit_test_paths)

# hostfit_test(NAME SOURCES files... [LIBRARIES targets...] [NEEDS targets...] [ONE_PROCESS])
# NEEDS names programs that the tests run. ONE_PROCESS is for suites that share a costly fixture.
function(hostfit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ONE_PROCESS" "" "SOURCES;LIBRARIES;NEEDS")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(${name} PRIVATE hostfit_test_support ${arg_LIBRARIES})
  hostfit_unite(${name})
  hostfit_sanitize(${name})
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
  if(CMAKE_CROSSCOMPILING)
    # Each start of an emulated program costs more than most tests do.
    add_test(NAME ${name} COMMAND ${name} --gtest_filter=-${HOSTFIT_TESTS_LEFT_OUT})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS ${name})
  elseif(arg_ONE_PROCESS)
    add_test(NAME ${name} COMMAND ${name})
    # The cost starts these long ones first, so that no core is left idle at the end.
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS ${name} COST 100)
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                         PROPERTIES TIMEOUT 300 LABELS ${name})
  endif()
endfunction()

set(parts client/arm client/detect client/doctor client/report client/survey client/system)
if(CMAKE_CROSSCOMPILING)
  include(client/arm/Emulation.cmake)
else()
  list(APPEND parts c_api common plan_classes client/windows server/binaries server/catalog
       server/cli server/decide server/fleet server/gateway server/page server/releases
       server/routes server/steering server/store server/survey)
endif()
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()
