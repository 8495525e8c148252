#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "routes/live_project.hpp"
#include "routes/service.hpp"
#include "store/store.hpp"

// What `serve --boinc-db` does between requests.
namespace hostfit::server {

/// Null when the database is down, which must not keep a gateway from starting. Throws `InputError`
/// when config.xml names no database of BOINC's.
std::shared_ptr<const BoincListing> first_listing(const std::filesystem::path& folder);

/// Follows BOINC's database until `stop` is requested. While that is down, the last listing stands,
/// be it one that an earlier server left in the store.
void watch_database(const std::stop_token& stop, LiveProject& project, Store& store,
                    Service& service);

}  // namespace hostfit::server
