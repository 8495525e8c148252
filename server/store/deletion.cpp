#include <algorithm>
#include <chrono>
#include <thread>

#include "store/labels.hpp"
#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"

namespace hostfit::server {
namespace {

/// Few enough that requests hardly wait.
constexpr std::size_t hosts_per_transaction = 200;
constexpr int tries_to_empty_log = 8;
/// Lets the writers in that have waited for a try.
constexpr std::chrono::milliseconds pause_between_tries{100};

/// `condition` is tested again under the lock, since a host may have called in the meantime.
std::int64_t delete_group(sql::Connection& database, std::span<const HostId> candidates,
                          const std::string& condition, sql::Value value) {
  std::vector<sql::Value> values{value};
  values.insert(values.end(), candidates.begin(), candidates.end());
  std::vector<sql::Value> ids;
  HostCounts added;
  database.run("SELECT id, account IS NULL, synthetic FROM hosts WHERE " + condition +
                   " AND id IN (" + sql::repeated("?", candidates.size()) + ") {locked}",
               values, [&](sql::Row& row) {
                 ids.emplace_back(row.integer());
                 added.all -= 1;
                 added.imported -= row.integer();
                 added.synthetic -= row.integer();
               });
  if (ids.empty()) return 0;

  const std::string list = " IN (" + sql::repeated("?", ids.size()) + ")";
  database.run("DELETE FROM trials WHERE host_id" + list, ids, {});
  database.run("DELETE FROM jobs WHERE host_id" + list, ids, {});
  database.run("DELETE FROM reports WHERE host_id" + list, ids, {});
  database.run("DELETE FROM hosts WHERE id" + list, ids, {});
  count_change(database, added);
  return std::ssize(ids);
}

/// `condition` has one parameter.
std::int64_t delete_hosts(sql::Pool& pool, const std::string& condition, sql::Value value) {
  std::vector<HostId> candidates;
  pool.scan([&](sql::Connection& database) {
    candidates = database.numbers("SELECT id FROM hosts WHERE " + condition, {&value, 1});
  });
  std::int64_t total = 0;
  for (std::span<const HostId> rest = candidates; !rest.empty();) {
    const std::span<const HostId> group = rest.first(std::min(hosts_per_transaction, rest.size()));
    rest = rest.subspan(group.size());
    std::int64_t deleted = 0;
    pool.write(
        [&](sql::Connection& database) {
          deleted = delete_group(database, group, condition, value);
        },
        rest.empty() ? sql::Access::durable_write : sql::Access::write);
    total += deleted;
  }
  return total;
}

}  // namespace

void Store::sweep() {
  delete_unused_labels(*pool_);
  for (int tries = 0; tries < tries_to_empty_log; ++tries) {
    if (pool_->empty_log()) return;
    std::this_thread::sleep_for(pause_between_tries);
  }
  throw ServiceError(name() +
                     ": what was deleted is gone from the fleet, but another program is using the "
                     "log, which still holds its text; a server empties the log every hour, and "
                     "so does the last program to close the database");
}

std::int64_t Store::swept(std::int64_t deleted) {
  if (deleted > 0) sweep();
  return deleted;
}

bool Store::delete_host(HostId id) { return swept(delete_hosts(*pool_, "id = ?", id)) > 0; }

std::optional<std::int64_t> Store::delete_account(std::string_view account) {
  // The registration goes last: should this be cut short, its e-mail address still finds the rest.
  const std::int64_t hosts = delete_hosts(*pool_, "account = ?", account);
  std::int64_t addresses = 0;
  pool_->write(
      [&](sql::Connection& database) {
        addresses =
            database.execute("DELETE FROM accounts WHERE account = ?", {account}).changed_rows;
        addresses +=
            database.execute("DELETE FROM lookups WHERE account = ?", {account}).changed_rows;
      },
      sql::Access::durable_write);
  if (swept(hosts + addresses) == 0) return std::nullopt;
  return hosts;
}

std::int64_t Store::delete_imported_hosts() {
  return swept(delete_hosts(*pool_, "account IS NULL AND id <= ?", state().last_id));
}

std::int64_t Store::expire_hosts(UnixTime cutoff) {
  return swept(delete_hosts(*pool_, "last_seen < ? AND account IS NOT NULL", to_column(cutoff)));
}

void Store::note_listening(UnixTime now) {
  pool_->write([&](sql::Connection& database) {
    database.execute("REPLACE INTO listening (hour) VALUES (?)",
                     {to_column(std::chrono::floor<std::chrono::hours>(now))});
  });
}

std::optional<UnixTime> Store::listened_since(std::chrono::hours span, UnixTime now) const {
  std::optional<UnixTime> start;
  pool_->scan([&](sql::Connection& database) {
    // The latest hour may have only just begun, so it does not count.
    database.query("SELECT hour FROM listening WHERE hour <= ? ORDER BY hour DESC LIMIT 1 OFFSET ?",
                   {to_column(now), span.count()}, [&](sql::Row& row) { start = read_time(row); });
  });
  return start;
}

}  // namespace hostfit::server
