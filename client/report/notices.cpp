#include "report/notices.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "report/os.hpp"

namespace hostfit::client {

void notice(std::string_view message) {
  const std::string_view wipe_line = terminal_columns() ? "\r\x1b[K" : "";
  std::fflush(stdout);
  fmt::print(stderr, "{}hostfit: {}\n", wipe_line, message);
}

}  // namespace hostfit::client
