hostfit_sources(sources .)
hostfit_test(releases_test SOURCES ${sources} LIBRARIES hostfit_boinc_db hostfit_test_serving
             NEEDS hostfit-server example-project)
