# What Windows's answers mean is worked out on every system, and tested here like any other code.
hostfit_test(windows_answers_test SOURCES answers_test.cpp LIBRARIES hostfit_client)
