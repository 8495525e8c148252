hostfit_sources(sources .)
target_sources(hostfit_client PRIVATE ${sources})
