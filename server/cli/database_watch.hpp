#pragma once

#include <stop_token>

#include "routes/live_project.hpp"
#include "routes/service.hpp"
#include "store/store.hpp"

// What `serve --boinc-db` does between requests.
namespace hostfit::server {

/// Follows BOINC's database until `stop` is requested. While that is down, the last listing stands,
/// be it one that an earlier server left in the store.
void watch_database(const std::stop_token& stop, LiveProject& project, Store& store,
                    Service& service);

}  // namespace hostfit::server
