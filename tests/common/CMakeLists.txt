hostfit_test(common_tests
  SOURCES bad_input_test.cpp boinc_reading_test.cpp boinc_text_test.cpp
          encoding_test.cpp host_limits_test.cpp
          model_test.cpp secrets_test.cpp round_trip_test.cpp)
hostfit_test(cli_tests SOURCES cli_test.cpp LIBRARIES hostfit_terminal NEEDS hostfit-server)

add_subdirectory(clinfo)
