hostfit_benchmark(binaries-speed SOURCES binaries_speed.cpp LIBRARIES hostfit_binaries)
