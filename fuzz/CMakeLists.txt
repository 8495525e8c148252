# Every build with tests compiles the targets and runs them on their seeds. scripts/fuzz fuzzes.
# Each NAME_targets.cpp defines `NAME_targets()`, and `all_targets` is written from their names.
file(GLOB tables CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_targets.cpp)
list(TRANSFORM tables REPLACE "\\.cpp$" "()" OUTPUT_VARIABLE calls)
list(JOIN calls ", " calls)
file(CONFIGURE OUTPUT all_targets.cpp CONTENT [[
#include "targets.hpp"

namespace hostfit::fuzz {

std::vector<Target> @calls@;

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& some : {@calls@}) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace hostfit::fuzz
]] @ONLY)

hostfit_library(hostfit_fuzz_targets ${tables} ${CMAKE_CURRENT_BINARY_DIR}/all_targets.cpp
                growth.cpp main.cpp targets.cpp)
target_include_directories(hostfit_fuzz_targets PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostfit_fuzz_targets PUBLIC hostfit_client hostfit_protocol hostfit_routes
                      hostfit_test_support)
include(GoogleTest)
hostfit_test(fuzz_seeds_test SOURCES seeds_test.cpp LIBRARIES hostfit_fuzz_targets)

# Apart from the rest, since only the fuzzer may link its entry points.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(HOSTFIT_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(hostfit-fuzz main.cpp)
  target_link_libraries(hostfit-fuzz PRIVATE hostfit_fuzz_targets)
  target_link_options(hostfit-fuzz PRIVATE -fsanitize=fuzzer)
endif()
