#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/sweep.hpp"

namespace hostfit::server {

/// How many stored hosts each need of a version turns away, or would if it were certain.
struct NeedCosts {
  std::uint64_t hosts = 0;  ///< Those that have the version's platform and pass its class.
  /// In the order of the needs. Empty for a need that no host tells of.
  std::vector<std::optional<std::uint64_t>> lacking;
};

/// The costs for each of `versions`, whose classes are `project`'s, from one pass over the fleet.
std::vector<NeedCosts> measure_need_costs(const Store& store, const Project& project,
                                          std::span<const AppVersion> versions);

}  // namespace hostfit::server
