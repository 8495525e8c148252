hostfit_test(doctor_tests
  SOURCES boards_test.cpp cards_test.cpp command_test.cpp drivers_test.cpp staged_machine.cpp
  LIBRARIES hostfit_client
  NEEDS hostfit hostfit-probe)
