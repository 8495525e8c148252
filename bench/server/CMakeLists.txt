find_package(tinyxml2 REQUIRED)

hostfit_benchmark(server-speed SOURCES in_process.cpp load.cpp yardstick.cpp
                  LIBRARIES hostfit_test_mariadb hostfit_test_serving tinyxml2::tinyxml2)
# Google Benchmark's macros use __COUNTER__.
target_compile_options(server-speed PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pedantic>)
