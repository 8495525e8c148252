add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embed embed)
set_target_properties(app_plan check_class PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

hostfit_test(c_api_tests SOURCES c_api_test.cpp planner_test.cpp LIBRARIES hostfit::c
             NEEDS app_plan check_class)
target_include_directories(c_api_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/embed)
