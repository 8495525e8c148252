# Every build with tests compiles the targets and runs them on their seeds. scripts/fuzz fuzzes.
hostfit_library(hostfit_fuzz_targets client_targets.cpp format_targets.cpp main.cpp
                server_targets.cpp targets.cpp)
target_link_libraries(hostfit_fuzz_targets PUBLIC hostfit_client hostfit_protocol hostfit_routes
                      hostfit_test_support)
include(GoogleTest)
hostfit_test(fuzz_seeds_test SOURCES seeds_test.cpp LIBRARIES hostfit_fuzz_targets)

if(HOSTFIT_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(hostfit-fuzz main.cpp)
  target_link_libraries(hostfit-fuzz PRIVATE hostfit_fuzz_targets)
  target_link_options(hostfit-fuzz PRIVATE -fsanitize=fuzzer)
endif()
