#include <algorithm>

#include "store/host_history.hpp"
#include "store/pool.hpp"
#include "store/store.hpp"

// What the gateway and the reader of BOINC's database need, beside `check_in`.
namespace hostfit::server {
namespace {

/// Longer than the deadlines of all but a few projects. A job that is reported later still counts,
/// as one whose sending was not recorded.
constexpr std::chrono::days longest_open_job{90};
/// Several times what BOINC lets a client hold.
constexpr std::int64_t most_jobs_recalled = 10'000;

std::optional<EndedJob> end_job(sql::Connection& database, const JobEnding& ending) {
  const std::string origin = origin_of_boinc_host(ending.owner.host, ending.owner.user);
  const std::optional<HostId> host =
      database.number("SELECT id FROM hosts WHERE origin = ? {locked}", {sql::Blob{origin}});
  if (!host) return std::nullopt;
  if (ending.outcome.invalid &&
      database.execute("{insert_new} INTO invalid_results (id, ended) VALUES (?,?)",
                       {ending.result_id, to_column(ending.time)})
              .changed_rows == 0) {
    return std::nullopt;
  }
  HostHistory history(database, *host, load_trials(database, *host, sql::Access::write));
  std::optional<TrialRecord> job =
      ending.outcome.invalid
          ? history.invalidate(ending.name, ending.version, ending.outcome, ending.time)
          : history.finish_job(ending.name, ending.outcome, ending.time);
  if (history.save()) count_change(database, {});
  if (!job) return std::nullopt;
  return EndedJob{*host, std::move(*job)};
}

}  // namespace

std::optional<Recollection> Store::recall(BoincHostId id, std::string_view account_key,
                                          std::span<const ReportedOutcome> outcomes, UnixTime now,
                                          OpenJobs open_jobs) const {
  const std::string key_hash = account_of_key(account_key);
  std::optional<Recollection> known;
  pool_->read([&](sql::Connection& database) {
    database.query(
        "SELECT id, terms, preferences, survey FROM hosts JOIN reports ON host_id = id"
        " WHERE boinc_id = ? AND key_hash = ?",
        {id, key_hash}, [&](sql::Row& row) {
          known = Recollection{
              .host_id = row.integer(), .terms = read_terms(row), .survey = row.text()};
        });
    if (!known) return;
    HostHistory history(database, known->host_id,
                        load_trials(database, known->host_id, sql::Access::read));
    history.record(outcomes, now, /*has_real_jobs=*/true);
    known->trials = std::move(history).trials();
    if (open_jobs == OpenJobs::read) {
      known->open_jobs = latest_open_jobs(database, known->host_id, most_jobs_recalled);
    }
  });
  return known;
}

std::optional<EndedJob> Store::record_ending(const JobEnding& ending) {
  std::optional<EndedJob> ended;
  pool_->write([&](sql::Connection& database) { ended = end_job(database, ending); });
  return ended;
}

std::vector<OpenJob> Store::open_jobs(const OpenJob& after, UnixTime cutoff,
                                      std::int64_t most) const {
  std::vector<OpenJob> jobs;
  pool_->scan([&](sql::Connection& database) {
    jobs.clear();
    database.query(
        "SELECT host_id, name FROM jobs WHERE host_id >= ? AND (host_id > ? OR name > ?)"
        " AND issued < ? ORDER BY host_id, name LIMIT ?",
        {after.host, after.host, after.name, to_column(cutoff), most},
        [&](sql::Row& row) { jobs.push_back({row.integer(), row.text()}); });
  });
  return jobs;
}

void Store::forget_old_jobs(UnixTime now) {
  const sql::Value cutoff = to_column(now - longest_open_job);
  std::vector<HostId> hosts;
  pool_->scan([&](sql::Connection& database) {
    hosts = database.numbers("SELECT DISTINCT host_id FROM jobs WHERE issued < ?", {&cutoff, 1});
  });
  for (const HostId host : hosts) {
    pool_->write([&](sql::Connection& database) {
      database.execute("DELETE FROM jobs WHERE host_id = ? AND issued < ?", {host, cutoff});
    });
  }
  // Results that ended before `real_job_memory` are not read again.
  pool_->write([&](sql::Connection& database) {
    database.execute("DELETE FROM invalid_results WHERE ended < ?",
                     {to_column(now - real_job_memory - std::chrono::days(1))});
  });
}

}  // namespace hostfit::server
