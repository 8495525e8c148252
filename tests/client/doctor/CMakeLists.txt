hostfit_test(doctor_tests
  SOURCES boards_test.cpp boinc_test.cpp cards_test.cpp causes_test.cpp command_test.cpp
          drivers_test.cpp staged_machine.cpp
  LIBRARIES hostfit_client
  NEEDS hostfit hostfit-probe hostfit_fake_driver)
target_compile_definitions(doctor_tests PRIVATE
                           HOSTFIT_FAKE_DRIVER="$<TARGET_FILE:hostfit_fake_driver>")
