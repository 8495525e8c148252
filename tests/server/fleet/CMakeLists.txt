hostfit_test(fleet_tests
  SOURCES commands_test.cpp coverage_test.cpp diff_test.cpp findings_test.cpp
          generator_test.cpp seeded_fleet_test.cpp
  LIBRARIES hostfit_cli hostfit_test_mariadb
  NEEDS hostfit-server)
