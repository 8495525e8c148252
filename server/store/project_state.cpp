#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"
#include "support/encoding.hpp"

// What is kept of the project as a whole, rather than of one host.
namespace hostfit::server {

std::vector<HaltRecord> Store::halts() const {
  std::vector<HaltRecord> halts;
  pool_->read([&](sql::Connection& database) {
    halts.clear();
    database.query(
        "SELECT app, version, platform, plan_class, content_id, since, reason, resumed FROM halts"
        " ORDER BY app, version, platform, plan_class",
        {}, [&](sql::Row& row) {
          halts.push_back(
              {read_version(row), row.text(), read_time(row), row.text(), read_time_if_any(row)});
        });
  });
  return halts;
}

void Store::save_halt(const HaltRecord& halt) {
  constexpr std::size_t longest_reason = 4000;
  const VersionKey& version = halt.version;
  pool_->write(
      [&](sql::Connection& database) {
        database.execute(
            "REPLACE INTO halts (app, version, platform, plan_class, content_id, since, reason,"
            " resumed) VALUES (?,?,?,?,?,?,?,?)",
            {fitted(version.app), version.number, fitted(version.platform),
             fitted(version.plan_class), fitted(halt.content_id), to_column(halt.since),
             utf8_prefix(halt.reason, longest_reason), time_or_null(halt.resumed)});
        count_change(database, {});
      },
      sql::Access::durable_write);
}

std::optional<std::string> Store::memo(std::string_view name) const {
  std::optional<std::string> text;
  pool_->read([&](sql::Connection& database) {
    database.query("SELECT memo FROM memos WHERE name = ?", {name},
                   [&](sql::Row& row) { text = row.text(); });
  });
  return text;
}

void Store::save_memo(std::string_view name, std::string_view text) {
  pool_->write([&](sql::Connection& database) {
    database.execute("REPLACE INTO memos (name, memo) VALUES (?,?)", {name, sql::Blob{text}});
    count_change(database, {});
  });
}

}  // namespace hostfit::server
