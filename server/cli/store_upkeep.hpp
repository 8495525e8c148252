#pragma once

#include <chrono>
#include <stop_token>

#include "store/store.hpp"

namespace hostfit::server {

/// What a server does for its store between requests, until `stop` is requested. Hosts that were
/// silent for `expire_after` are deleted, unless that is 0. Failures are logged and tried again.
void keep_store(const std::stop_token& stop, Store& store, std::chrono::days expire_after);

}  // namespace hostfit::server
