hostfit_sources(sources .)
hostfit_test(catalog_test SOURCES ${sources} LIBRARIES hostfit_catalog)
