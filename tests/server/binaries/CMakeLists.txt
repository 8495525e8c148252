hostfit_sources(sources .)
hostfit_test(binaries_test SOURCES ${sources} LIBRARIES hostfit_catalog NEEDS hostfit-server)
