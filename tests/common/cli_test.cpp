#include <gmock/gmock.h>

#include "cli/progress_bar.hpp"

namespace hostfit::test {
namespace {

TEST(ProgressLine, ShowsTheShareAndFitsTheTerminal) {
  EXPECT_EQ(cli::progress_line("app", 0.25, "1 KiB of 4 KiB", 80),
            "app [#####...............]  25% 1 KiB of 4 KiB");
  for (const std::size_t columns : {0, 10, 50, 79}) {
    EXPECT_EQ(cli::progress_line(std::string(200, 'n'), 7, "9 hosts", columns).size(), columns);
  }
}

}  // namespace
}  // namespace hostfit::test
