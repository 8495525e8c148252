hostfit_sources(sources .)
hostfit_test(steering_test SOURCES ${sources} LIBRARIES hostfit_boinc_db hostfit_fleet NEEDS hostfit-server)
