#include "report/project_memory.hpp"

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/paths.hpp"

namespace hostfit::client {
namespace {

// The sample is in version 1 of the format, and never changes.
TEST(ProjectMemory, StateThatTheFirstReleaseWroteStillOpens) {
  const test::TempDir state;
  std::filesystem::copy(test::source_path("tests/data/client-state-1"), state.path(),
                        std::filesystem::copy_options::recursive);
  ProjectMemory memory(state.path(), "https://example.org/");

  const std::string host_key = memory.host_key("");
  EXPECT_THAT(host_key, testing::StartsWith("0123456789abcdef"));
  EXPECT_EQ(memory.pin_first_key("another"), std::string(64, 'a'));
  EXPECT_THAT(memory.outcomes(host_key),
              testing::ElementsAre(report::TrialOutcome{.trial = "nbody_1",
                                                        .exit_status = 124,
                                                        .timed_out = true,
                                                        .seconds = 600.5,
                                                        .stderr_tail = "still working\n"}));
}

}  // namespace
}  // namespace hostfit::client
