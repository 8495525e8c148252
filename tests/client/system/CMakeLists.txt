hostfit_test(system_tests SOURCES cpuinfo_test.cpp platforms_test.cpp system_test.cpp
             LIBRARIES hostfit_client)
