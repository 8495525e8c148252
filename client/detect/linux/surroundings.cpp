#include "detect/surroundings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "detect/work_folders.hpp"

namespace hostfit::client {

std::string surroundings(const std::vector<std::string>& variables) {
  std::string text;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> text;
  text += fmt::format(" {} ", geteuid());
  const auto add = [&](const char* name) {
    if (const char* const value = std::getenv(name)) text += fmt::format("{}={} ", name, value);
  };
  // The system reads these on a driver's behalf.
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "PATH"}) add(name);
  for (const std::string& name : variables) {
    // Compilers ask for the current folder, but nothing in a proof depends on it.
    if (name != "PWD") add(name.c_str());
  }
  for (const Cause& fault : faulty_work_folders()) text += describe(fault);
  return text;
}

// The line is like "0.52 0.58 0.59 3/412 9876", where 3 threads are running, this one among them.
std::uint32_t rivals_for_cpu() {
  std::string average;
  std::uint32_t running = 0;
  std::ifstream("/proc/loadavg") >> average >> average >> average >> running;
  return std::max(running, 1U) - 1;
}

// Only AMD's kernel driver has this file.
std::uint32_t busy_percent_of_card(const PciAddress& address) {
  std::uint32_t percent = 0;
  std::ifstream(fmt::format("/sys/bus/pci/devices/{}/gpu_busy_percent", to_string(address))) >>
      percent;
  return percent;
}

}  // namespace hostfit::client
