#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "binaries/emulation.hpp"
#include "binaries/needs.hpp"

namespace hostfit::server {

/// How many stored hosts each need turns away, or would if it were certain.
struct NeedCosts {
  std::uint64_t hosts = 0;  ///< Those that the version would reach if it needed nothing.
  /// In the order of the needs. Empty for a need that hosts do not tell of.
  std::vector<std::optional<std::uint64_t>> lacking;
};

/// All that `needs` says of one program or version.
struct NeedsReport {
  std::string path;
  std::string main_file;
  std::string kind;
  binaries::Needs needs;
  std::optional<binaries::Emulated> tried;
  std::optional<NeedCosts> costs;
};

std::string needs_text(const NeedsReport& report);
std::string needs_json(const NeedsReport& report);

}  // namespace hostfit::server
