# What Windows's answers mean is worked out on every system, and tested here like any other code.
hostfit_test(windows_answers_test SOURCES answers_test.cpp
             LIBRARIES hostfit::plan_classes hostfit_client)

# These run the Windows programs under Wine. scripts/test-windows builds those, and starts the tests.
hostfit_test(wine_test
  SOURCES detect_test.cpp fake_machine.cpp launcher_test.cpp report_test.cpp wine.cpp
  LIBRARIES hostfit_machine_tests hostfit_test_any_machine hostfit_test_project hostfit_test_serving
  NEEDS hostfit
  ONE_PROCESS)
set_tests_properties(wine_test PROPERTIES DISABLED ON)
