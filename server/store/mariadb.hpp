#pragma once

#include <chrono>
#include <memory>

#include "store/mariadb_url.hpp"
#include "store/sql.hpp"

namespace hostfit::server::sql {

/// The connection is given up when the server stays silent for `patience`.
std::unique_ptr<Connection> open_mariadb(const MariadbUrl& url, std::chrono::seconds patience);

/// For another program's database, on MariaDB or MySQL. Each statement stands alone, and the server
/// refuses any that would write.
std::unique_ptr<Connection> open_for_reading(const MariadbUrl& url, std::chrono::seconds patience);

}  // namespace hostfit::server::sql
