#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hostfit::server::sql {

enum class Encryption {
  none,
  if_offered,
  verified,  ///< TLS, with a trusted certificate that names the host, or no connection.
};

struct MariadbUrl {
  std::string user;
  std::optional<std::string> password;
  std::string host;
  std::uint16_t port = 0;  ///< 0 for the usual one.
  std::string database;
  std::string socket;
  std::optional<Encryption> tls;
  std::string tls_ca;  ///< A file of the certificates to trust, in place of the system's.

  bool operator==(const MariadbUrl&) const = default;
};

/// Whether a store's location is meant as a URL, however badly written, and not as an SQLite file.
bool is_database_url(std::string_view location);

/// Reads mariadb://USER:PASSWORD@HOST:PORT/DATABASE?OPTION&OPTION, where only DATABASE is required.
/// The options are socket=PATH, tls=verify, tls=off and tls-ca=FILE.
/// Throws `InputError`, which repeats no part of the text: any part might be a stray password.
MariadbUrl parse_mariadb_url(std::string_view text);

/// What the URL asks for. By default, all that leaves the machine is encrypted and verified.
Encryption encryption_of(const MariadbUrl& url);

/// The URL without its password.
std::string to_string(const MariadbUrl& url);

}  // namespace hostfit::server::sql
