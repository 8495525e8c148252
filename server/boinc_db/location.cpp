#include "boinc_db/location.hpp"

#include "boinc_db/boinc_database.hpp"
#include "catalog/project_files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// "db", "db:3307" or "[::1]:3307".
void read_db_host(const xml::Element& element, sql::MariadbUrl& url) {
  const std::string text = element.text();
  std::string_view host = text;
  const std::size_t colon = host.rfind(':');
  const bool has_port = colon != std::string_view::npos &&
                        (host.starts_with('[') ? host[colon - 1] == ']' : colon == host.find(':'));
  if (has_port) {
    const std::optional<std::uint64_t> port = parse_unsigned(trim(host.substr(colon + 1)));
    if (!port || *port == 0 || *port > UINT16_MAX) {
      element.fail("<db_host> must be HOST or HOST:PORT, with a port from 1 to 65535");
    }
    url.port = static_cast<std::uint16_t>(*port);
    host = trim(host.substr(0, colon));
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!host.empty()) url.host = host;
}

}  // namespace

sql::MariadbUrl boinc_database_of(const std::filesystem::path& project) {
  const std::filesystem::path file = project / "config.xml";
  // BOINC's own programs send this password over the same route without asking for TLS at all.
  sql::MariadbUrl url{.host = "localhost", .tls = sql::Encryption::if_offered};
  const auto read = [&](const xml::Element& setting) {
    const std::string name = to_lower(setting.name());
    if (name == "db_host") read_db_host(setting, url);
    if (name == "db_name") url.database = setting.text();
    if (name == "db_user") url.user = setting.text();
    if (name == "db_passwd") url.password = setting.text();
  };
  for_each_element(file, {}, [&](const xml::Element& element) {
    read(element);
    if (element.name() != "config") return;
    for (const xml::Element setting : element) read(setting);
  });
  if (url.database.empty()) {
    throw InputError({file.string(), 0, "has no <db_name>, so --boinc-db has no database to read"});
  }
  return url;
}

std::shared_ptr<const BoincListing> read_boinc_listing(const std::filesystem::path& project) {
  return std::make_shared<const BoincListing>(
      BoincDatabase(boinc_database_of(project)).read_listing());
}

}  // namespace hostfit::server
