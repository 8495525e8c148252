#pragma once

#include <cstdint>
#include <optional>

#include "catalog/project.hpp"
#include "fleet/sweep.hpp"
#include "store/store.hpp"

namespace hostfit::server {

struct SyntheticFleet {
  std::uint64_t hosts = 0;
  std::uint64_t seed = 1;
  /// When set, some hosts get made-up trials of the versions that it chooses for them.
  const Project* project = nullptr;
  std::optional<std::uint32_t> failing_version;  ///< Most trials of this number fail.
};

/// Stores the first hosts of the seed's fleet, marked as synthetic. None is ever stored twice.
ImportCount populate(Store& store, const SyntheticFleet& fleet, const Progress& progress = {});

}  // namespace hostfit::server
