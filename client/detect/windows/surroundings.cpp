#include "detect/surroundings.hpp"

#include <fmt/format.h>

#include <ctime>

#include "support/windows/win32.hpp"

namespace hostfit::client {

// The start of the machine, to ten minutes, since the two clocks drift apart.
std::string surroundings(const std::vector<std::string>& /*variables*/) {
  const auto started = std::time(nullptr) - static_cast<std::time_t>(GetTickCount64() / 1000);
  return fmt::format("{} {}", started / 600, win32::variable("PATH"));
}

std::uint32_t rivals_for_cpu() { return 0; }

std::uint32_t busy_percent_of_card(const PciAddress& /*address*/) { return 0; }

}  // namespace hostfit::client
