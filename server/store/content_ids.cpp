#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"

namespace hostfit::server {

void Store::assume_contents(const std::map<VersionKey, std::string>& content_ids) {
  std::vector<VersionKey> unnamed;
  pool_->scan([&](sql::Connection& database) {
    unnamed.clear();
    database.query(
        "SELECT DISTINCT app, version, platform, plan_class FROM trials WHERE content_id = ''", {},
        [&](sql::Row& row) { unnamed.push_back(read_version(row)); });
  });
  for (const VersionKey& version : unnamed) {
    const auto known = content_ids.find(version);
    if (known == content_ids.end()) continue;
    // In steps, so that other servers' requests get their turn.
    constexpr HostId hosts_per_step = 20'000;
    for (HostId first = 0, last = state().last_id; first <= last; first += hosts_per_step) {
      pool_->write([&](sql::Connection& database) {
        database.execute(
            "UPDATE trials SET content_id = ? WHERE host_id >= ? AND host_id < ? AND content_id = "
            "''"
            " AND app = ? AND version = ? AND platform = ? AND plan_class = ?",
            {known->second, first, first + hosts_per_step, version.app,
             std::int64_t{version.number}, version.platform, version.plan_class});
      });
    }
  }
}

}  // namespace hostfit::server
