#include "store/schema.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hostfit::server {
namespace {

Migration version_1() {
  return {
      // Narrow rows, so that search and expiry read little. `origin` recognises a host that does
      // not know its id: see check_in.cpp and import_hosts.cpp.
      R"(CREATE TABLE IF NOT EXISTS hosts (
  id {serial},
  cpu_label BIGINT NOT NULL,
  os_label BIGINT NOT NULL,
  gpu_label BIGINT NOT NULL,
  last_seen BIGINT NOT NULL,
  first_seen BIGINT NOT NULL,
  rpc_seqno BIGINT NOT NULL,
  synthetic INTEGER NOT NULL DEFAULT 0,
  account {text},
  network {text} NOT NULL,
  origin {key} UNIQUE
) {table})",
      R"(CREATE TABLE IF NOT EXISTS reports (
  host_id INTEGER PRIMARY KEY,
  report {bytes} NOT NULL,
  selections {bytes} NOT NULL
) {table})",
      R"(CREATE TABLE IF NOT EXISTS trials (
  host_id BIGINT NOT NULL,
  place BIGINT NOT NULL,
  name {text} NOT NULL,
  app {text} NOT NULL,
  version BIGINT NOT NULL,
  platform {text} NOT NULL,
  plan_class {text} NOT NULL,
  resource {text} NOT NULL,
  device {text} NOT NULL,
  driver {text} NOT NULL,
  driver_version {text} NOT NULL,
  issued BIGINT NOT NULL,
  finished BIGINT,
  state INTEGER NOT NULL,
  exit_status INTEGER NOT NULL,
  measured_flops DOUBLE,
  detail {long_text} NOT NULL,
  PRIMARY KEY (host_id, place)
) {keyed_table})",
      R"(CREATE TABLE IF NOT EXISTS labels (
  id BIGINT PRIMARY KEY,
  kind INTEGER NOT NULL,
  name {long_text} NOT NULL
) {keyed_table})",
      R"(CREATE TABLE IF NOT EXISTS accounts (
  email {text} PRIMARY KEY,
  account {text} NOT NULL
) {keyed_table})",
      "CREATE INDEX IF NOT EXISTS accounts_by_account ON accounts (account)",
      // Only the sums mean anything. With one row, all writers would queue for its lock.
      R"(CREATE TABLE IF NOT EXISTS counters (
  slot INTEGER PRIMARY KEY,
  hosts BIGINT NOT NULL DEFAULT 0,
  imported_hosts BIGINT NOT NULL DEFAULT 0,
  synthetic_hosts BIGINT NOT NULL DEFAULT 0,
  changes BIGINT NOT NULL DEFAULT 0
) {table})",
      R"({insert_new} INTO counters (slot)
  VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9),(10),(11),(12),(13),(14),(15))",
  };
}

Migration version_2() {
  return {
      "ALTER TABLE reports {add_column} terms {text} NOT NULL DEFAULT ''",
      "ALTER TABLE trials {add_column} content_id {text} NOT NULL DEFAULT ''",
      // The start of each hour in which a server was there to hear from hosts.
      "CREATE TABLE IF NOT EXISTS listening (hour BIGINT PRIMARY KEY) {keyed_table}",
      R"({insert_new} INTO listening (hour)
  SELECT DISTINCT last_seen - last_seen % 3600 FROM hosts WHERE account IS NOT NULL)",
      // Keys that were given out for an address which nobody had registered.
      R"(CREATE TABLE IF NOT EXISTS lookups (
  email {text} NOT NULL,
  account {text} NOT NULL,
  PRIMARY KEY (email, account)
) {keyed_table})",
      "CREATE INDEX IF NOT EXISTS lookups_by_account ON lookups (account)",
      // Empty, except while a server tests whether the database has room.
      "CREATE TABLE IF NOT EXISTS scratch (id {serial}, filler {bytes} NOT NULL) {table}",
  };
}

Migration version_3() {
  return {
      "ALTER TABLE hosts {add_column} boinc_id BIGINT",
      // An export's host has its id in its origin, which starts with "=export/" and ten digits.
      R"(UPDATE hosts SET boinc_id = CAST(SUBSTR(origin, 9, 10) AS INTEGER)
  WHERE HEX(SUBSTR(origin, 1, 8)) = '3D6578706F72742F' AND HEX(SUBSTR(origin, 19, 1)) = '2F')",
      "CREATE INDEX IF NOT EXISTS hosts_by_boinc_id ON hosts (boinc_id)",
      // Of the key that BOINC last accepted from a host that calls through the gateway.
      "ALTER TABLE hosts {add_column} key_hash {text}",
      // Both are null where there is none. The preferences are too long for `terms`.
      "ALTER TABLE reports {add_column} preferences {bytes}",
      "ALTER TABLE reports {add_column} survey {bytes}",
      "ALTER TABLE trials {add_column} flags INTEGER NOT NULL DEFAULT 0",
      "ALTER TABLE trials {add_column} elapsed DOUBLE",
      // Real jobs, from their sending until they end and move to `trials`.
      R"(CREATE TABLE IF NOT EXISTS jobs (
  host_id BIGINT NOT NULL,
  name {text} NOT NULL,
  app {text} NOT NULL,
  version BIGINT NOT NULL,
  platform {text} NOT NULL,
  plan_class {text} NOT NULL,
  resource {text} NOT NULL,
  device {text} NOT NULL,
  driver {text} NOT NULL,
  driver_version {text} NOT NULL,
  issued BIGINT NOT NULL,
  content_id {text} NOT NULL,
  operations DOUBLE,
  PRIMARY KEY (host_id, name)
) {keyed_table})",
      // The rows of BOINC's `result` table that have been counted as invalid.
      R"(CREATE TABLE IF NOT EXISTS invalid_results (
  id BIGINT PRIMARY KEY,
  ended BIGINT NOT NULL
) {keyed_table})",
      R"(CREATE TABLE IF NOT EXISTS halts (
  app {text} NOT NULL,
  version BIGINT NOT NULL,
  platform {text} NOT NULL,
  plan_class {text} NOT NULL,
  content_id {text} NOT NULL,
  since BIGINT NOT NULL,
  reason {long_text} NOT NULL,
  resumed BIGINT,
  PRIMARY KEY (app, version, platform, plan_class)
) {keyed_table})",
      "CREATE TABLE IF NOT EXISTS memos (name {text} PRIMARY KEY, memo {bytes} NOT NULL) {table}",
  };
}

/// 0 for a database that is empty, or whose setting up was cut short.
std::int64_t version_of(sql::Connection& database) {
  const std::vector<std::string> tables = database.tables();
  if (tables.empty()) return 0;
  if (std::ranges::count(tables, "hostfit_schema") == 0) {
    throw InputError("this is not a hostfit database: it holds another program's tables");
  }
  const std::int64_t version =
      database.number("SELECT MAX(version) FROM hostfit_schema").value_or(0);
  return std::max<std::int64_t>(version, 0);
}

std::int64_t known_version_of(sql::Connection& database, std::int64_t newest) {
  const std::int64_t version = version_of(database);
  if (version > newest) {
    throw InputError(
        fmt::format("a newer hostfit wrote this database (its schema is version {}, and this "
                    "program knows up to {}); upgrade hostfit",
                    version, newest));
  }
  return version;
}

void run_missing_steps(sql::Connection& database, std::span<const Migration> steps) {
  const std::int64_t newest = std::ssize(steps);
  database.execute(
      "CREATE TABLE IF NOT EXISTS hostfit_schema (version INTEGER PRIMARY KEY) {table}");
  // Another program may have done some or all of it while we waited.
  for (std::int64_t version = known_version_of(database, newest); version < newest; ++version) {
    for (const std::string_view statement : steps[version]) database.execute(statement);
    database.execute("INSERT INTO hostfit_schema (version) VALUES (?)", {version + 1});
  }
}

}  // namespace

std::span<const Migration> migrations() {
  static const std::vector<Migration> all{version_1(), version_2(), version_3()};
  return all;
}

void migrate(sql::Connection& database, std::span<const Migration> steps, bool may_create) {
  const std::int64_t newest = std::ssize(steps);
  const std::int64_t found = known_version_of(database, newest);
  if (found == 0 && !may_create) {
    throw InputError("this database holds no fleet; `import` or `serve` sets one up");
  }
  database.adopt();
  if (found == newest) return;

  try {
    database.change_schema([&] { run_missing_steps(database, steps); });
  } catch (const ServiceError& error) {
    if (found == 0) throw;
    throw ServiceError(fmt::format(
        "an older hostfit wrote this database, and it could not be upgraded: {}", error.what()));
  }
}

void require_current_schema(sql::Connection& database) {
  const std::int64_t newest = std::ssize(migrations());
  if (known_version_of(database, newest) != newest) {
    throw ServiceError("the database was emptied or replaced; restore it, or restart hostfit");
  }
}

}  // namespace hostfit::server
