hostfit_test(clinfo_tests SOURCES pasted_test.cpp queries_test.cpp real_outputs_test.cpp)
