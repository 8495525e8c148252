hostfit_sources(sources .)
hostfit_test(decide_test SOURCES ${sources} LIBRARIES hostfit_test_serving
             NEEDS hostfit-server example-project)
