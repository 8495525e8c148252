target_sources(hostfit_client PRIVATE capture.cpp commands.cpp cuda_cards.cpp detect.cpp
               host_text.cpp interpret.cpp live.cpp opencl_device.cpp probe_runs.cpp
               proof_cache.cpp ${HOSTFIT_OS}/locations.cpp)
