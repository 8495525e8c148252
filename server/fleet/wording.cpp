#include "fleet/wording.hpp"

#include <fmt/format.h>

namespace hostfit::server {

std::string hosts_text(std::uint64_t hosts) { return counted(hosts, "host"); }

std::string percent_text(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || whole == 0) return "0%";
  if (part >= whole) return "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.1) return "<0.1%";
  return percent > 99.9 ? ">99.9%" : fmt::format("{:.1f}%", percent);
}

}  // namespace hostfit::server
