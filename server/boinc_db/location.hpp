#pragma once

#include <filesystem>
#include <memory>

#include "catalog/boinc_listing.hpp"
#include "store/mariadb_url.hpp"

namespace hostfit::server {

/// The database that the project's config.xml names. Throws `InputError`.
sql::MariadbUrl boinc_database_of(const std::filesystem::path& project);

/// What that database lists now. Throws `InputError` or `BoincDatabaseError`.
std::shared_ptr<const BoincListing> read_boinc_listing(const std::filesystem::path& project);

}  // namespace hostfit::server
