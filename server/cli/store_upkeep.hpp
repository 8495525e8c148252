#pragma once

#include <chrono>
#include <stop_token>

#include "routes/live_project.hpp"
#include "store/store.hpp"

namespace hostfit::server {

struct Upkeep {
  std::chrono::days
      expire_after{};  ///< Hosts that are silent for so long are deleted, unless it is 0.
  bool is_gateway = false;
  bool reads_database = false;
};

/// What a server does for its store between requests, until `stop` is requested. Failures are
/// logged and tried again.
void keep_store(const std::stop_token& stop, Store& store, const LiveProject& project,
                const Upkeep& upkeep);

}  // namespace hostfit::server
