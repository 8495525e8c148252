#pragma once

#include <optional>
#include <string>

#include "binaries/emulation.hpp"
#include "binaries/needs.hpp"
#include "fleet/need_costs.hpp"

namespace hostfit::server {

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
