#include "boinc_db/boinc_database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "decide/outcomes.hpp"
#include "store/mariadb.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::chrono::seconds boinc_db_patience{10};

/// The values of a result's `server_state`, `outcome` and `validate_state` that matter here.
constexpr std::int64_t server_state_over = 5;
constexpr std::int64_t outcome_success = 1;
constexpr std::int64_t outcome_client_error = 3;
constexpr std::int64_t outcome_validate_error = 6;
constexpr std::int64_t validate_state_invalid = 2;

std::uint32_t read_count(sql::Row& row) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(row.integer(), 0, UINT32_MAX));
}

bool read_flag(sql::Row& row) { return row.integer() != 0; }

}  // namespace

struct BoincDatabase::Result {
  std::int64_t id = 0;
  BoincIdentity owner;
  std::string name;
  std::int64_t version_id = 0;
  std::int64_t server_state = 0;
  std::int64_t outcome = 0;
  std::int64_t validate_state = 0;
  std::int64_t client_state = 0;
  std::int64_t exit_status = 0;
  double elapsed_seconds = 0;
  UnixTime ended;  ///< When it came back or, if it never did, its deadline.

  /// A job that crashed is called invalid too, and is no finding of the validator's.
  [[nodiscard]] bool was_rejected() const {
    return outcome == outcome_validate_error ||
           (outcome == outcome_success && validate_state == validate_state_invalid);
  }
};

BoincDatabase::BoincDatabase(const sql::MariadbUrl& url) {
  name_ = fmt::format("BOINC's database {} on {}", url.database, url.host);
  try {
    connection_ = sql::open_for_reading(url, boinc_db_patience);
  } catch (const ServiceError& error) {
    throw BoincDatabaseError(name_ + ": " + error.what());
  }
  query(
      "SELECT table_name, column_name FROM information_schema.columns"
      " WHERE table_schema = DATABASE() AND table_name IN ('app', 'app_version', 'platform', "
      "'result')",
      {}, [&](sql::Row& row) {
        const std::string table = row.text();
        columns_.insert(to_lower(table + '.' + row.text()));
      });
  for (const std::string_view table : {"app", "app_version", "platform", "result"}) {
    if (columns_.contains(fmt::format("{}.id", table))) continue;
    throw InputError(
        fmt::format("{} has no table `{}` that the user {} may read", name_, table, url.user));
  }
}

BoincListing BoincDatabase::read_listing() {
  BoincListing listing;
  std::map<std::int64_t, std::size_t> places;
  query(fmt::format("SELECT id, name, user_friendly_name, deprecated, {}, min_version, {}"
                    " FROM app ORDER BY name",
                    column("app", "beta"), column("app", "homogeneous_app_version")),
        {}, [&](sql::Row& row) {
          places[row.integer()] = listing.apps.size();
          listing.apps.push_back({row.text(), row.text(), read_flag(row), read_flag(row),
                                  read_count(row), read_flag(row)});
        });
  versions_.clear();
  query(
      fmt::format("SELECT app_version.id, appid, version_num, platform.name, {},"
                  " app_version.deprecated <> 0 OR {} <> 0, {}, min_core_version, max_core_version"
                  " FROM app_version JOIN platform ON platform.id = platformid"
                  " ORDER BY app_version.id",
                  column("app_version", "plan_class", "''"), column("platform", "deprecated"),
                  column("app_version", "beta")),
      {}, [&](sql::Row& row) {
        const std::int64_t id = row.integer();
        const auto place = places.find(row.integer());
        if (place == places.end()) return;
        ListedApp& app = listing.apps[place->second];
        const ListedVersion& version = app.versions.emplace_back(
            ListedVersion{read_count(row), row.text(), row.text(), read_flag(row), read_flag(row),
                          read_count(row), read_count(row)});
        versions_[id] = {app.name, version.number, version.platform, version.plan_class};
      });
  return listing;
}

// No index leads to invalid results, so the table is walked by its key.
InvalidResults BoincDatabase::invalid_results(std::int64_t after_id, std::int64_t count,
                                              UnixTime since) {
  const std::array<sql::Value, 2> range{after_id, count};
  std::vector<Result> results = read_results("id > ? ORDER BY id LIMIT ?", range);
  InvalidResults step;
  if (std::ssize(results) == count) step.last_id = results.back().id;
  for (Result& result : results) {
    if (result.was_rejected() && result.ended >= since) {
      step.endings.push_back(ending_of(std::move(result)));
    }
  }
  return step;
}

std::vector<JobEnding> BoincDatabase::endings_of(std::span<const OpenJob> jobs, UnixTime cutoff) {
  std::vector<JobEnding> endings;
  if (jobs.empty()) return endings;
  std::vector<sql::Value> names;
  for (const OpenJob& job : jobs) names.emplace_back(job.name);
  for (Result& result : read_results("name IN (" + sql::repeated("?", names.size()) + ")", names)) {
    if (result.server_state == server_state_over && result.ended <= cutoff) {
      endings.push_back(ending_of(std::move(result)));
    }
  }
  return endings;
}

std::string BoincDatabase::column(std::string_view table, std::string_view name,
                                  std::string_view stand_in) const {
  std::string qualified = fmt::format("{}.{}", table, name);
  return columns_.contains(qualified) ? qualified : std::string(stand_in);
}

// `stderr_out` is left alone: it is large, and may hold the account key that a job printed.
std::vector<BoincDatabase::Result> BoincDatabase::read_results(std::string_view condition,
                                                               std::span<const sql::Value> values) {
  std::vector<Result> results;
  query(fmt::format("SELECT id, hostid, userid, name, {}, server_state, outcome, validate_state,"
                    " client_state, exit_status, {}, IF(received_time > 0, received_time,"
                    " report_deadline) FROM result WHERE {}",
                    column("result", "app_version_id"),
                    column("result", "elapsed_time", "cpu_time"), condition),
        values, [&](sql::Row& row) {
          results.push_back({row.integer(),
                             {row.integer(), row.integer()},
                             row.text(),
                             row.integer(),
                             row.integer(),
                             row.integer(),
                             row.integer(),
                             row.integer(),
                             row.integer(),
                             row.next().real,
                             UnixTime(std::chrono::seconds(row.integer()))});
        });
  return results;
}

void BoincDatabase::query(const std::string& statement, std::span<const sql::Value> values,
                          const sql::Connection::RowVisitor& visit) {
  try {
    connection_->run(statement, values, visit);
  } catch (const ServiceError& error) {
    throw BoincDatabaseError(name_ + ": " + error.what());
  }
}

JobEnding BoincDatabase::ending_of(Result result) const {
  TrialOutcome outcome{.state = TrialState::inconclusive,
                       .detail = "BOINC gave the job up, since the host did not return it."};
  if (result.was_rejected()) {
    outcome = {.state = TrialState::failed,
               .detail = "The project's validator rejected the result.",
               .elapsed_seconds = result.elapsed_seconds,
               .invalid = true};
  } else if (result.outcome == outcome_success || result.outcome == outcome_client_error) {
    outcome = outcome_of(ReportedResult{.state = static_cast<int>(result.client_state),
                                        .exit_status = static_cast<int>(result.exit_status),
                                        .elapsed_seconds = result.elapsed_seconds});
  }
  const auto version = versions_.find(result.version_id);
  return {result.id,
          result.owner,
          std::move(result.name),
          version == versions_.end() ? VersionKey{} : version->second,
          result.ended,
          outcome};
}

}  // namespace hostfit::server
