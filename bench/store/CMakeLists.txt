hostfit_benchmark(store-speed SOURCES store_speed.cpp LIBRARIES hostfit_fleet ZLIB::ZLIB)
