#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"

namespace hostfit::client {

struct CpuInfo {
  /// Vendor, model and cache in the form that BOINC's client gives them, and the features that
  /// every core has. It holds no counts.
  Cpu cpu;
  /// For each logical CPU, a text that it shares with the other threads of its core; empty where
  /// the file does not say.
  std::map<std::uint32_t, std::string> cores;
  bool is_arm = false;
};

/// Reads /proc/cpuinfo of any architecture, whichever this program was built for.
CpuInfo parse_cpuinfo(std::string_view text);

}  // namespace hostfit::client
