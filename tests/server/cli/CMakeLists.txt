hostfit_sources(sources .)
hostfit_test(commands_test SOURCES ${sources} NEEDS hostfit hostfit-server)
