#include "boinc_db/follower.hpp"

#include <algorithm>
#include <utility>

namespace hostfit::server {
namespace {

/// A report that passes the gateway says more than the database, so it is given time to arrive.
constexpr std::chrono::hours wait_for_report{1};

}  // namespace

DatabaseFollower::DatabaseFollower(Locator locate, Store& store, Receivers receive,
                                   FollowerPace pace)
    : locate_(std::move(locate)), store_(store), receive_(std::move(receive)), pace_(pace) {}

bool DatabaseFollower::step(UnixTime now) {
  try {
    return do_what_is_due(database_ ? *database_ : database_.emplace(locate_()), now);
  } catch (const BoincDatabaseError&) {
    database_.reset();
    listing_read_ = {};
    throw;
  } catch (const ServiceError&) {
    return false;  // Our own store is down, which the server reports. The step is taken again.
  }
}

bool DatabaseFollower::do_what_is_due(BoincDatabase& database, UnixTime now) {
  const std::chrono::seconds listing_every =
      awaits_version_ ? pace_.awaited_listing_every : pace_.listing_every;
  // However slowly the steps follow each other, every other one is left for the walks.
  const bool is_walks_turn =
      std::exchange(has_just_listed_, false) && now >= std::min(results_due_, open_jobs_due_);
  if (now >= listing_read_ + listing_every && !is_walks_turn) {
    receive_.listing(database.read_listing());
    listing_read_ = now;
    has_just_listed_ = true;
  } else if (now >= results_due_) {
    walk_results(database, now);
  } else if (now >= open_jobs_due_) {
    walk_open_jobs(database, now);
  } else {
    return false;
  }
  return true;
}

void DatabaseFollower::walk_results(BoincDatabase& database, UnixTime now) {
  const InvalidResults found =
      database.invalid_results(last_result_, pace_.results_per_step, now - real_job_memory);
  for (const JobEnding& ending : found.endings) {
    if (!invalid_before_.contains(ending.result_id)) record(ending);
    invalid_now_.insert(ending.result_id);
  }
  last_result_ = found.last_id.value_or(0);
  ++results_steps_;
  if (found.last_id) return;
  invalid_before_ = std::exchange(invalid_now_, {});
  results_due_ = now + std::min<std::chrono::seconds>(
                           std::exchange(results_steps_, 0) * pace_.pause_per_results_step,
                           pace_.longest_results_pause);
}

void DatabaseFollower::walk_open_jobs(BoincDatabase& database, UnixTime now) {
  const UnixTime cutoff = now - wait_for_report;
  const std::vector<OpenJob> jobs = store_.open_jobs(last_job_, cutoff, pace_.jobs_per_step);
  for (const JobEnding& ending : database.endings_of(jobs, cutoff)) record(ending);
  const bool is_last_step = std::ssize(jobs) < pace_.jobs_per_step;
  last_job_ = is_last_step ? OpenJob{} : jobs.back();
  if (is_last_step) open_jobs_due_ = now + pace_.open_jobs_every;
}

// Each has a transaction of its own, so that no request waits for more than one.
void DatabaseFollower::record(const JobEnding& ending) {
  if (std::optional<EndedJob> ended = store_.record_ending(ending))
    receive_.ending(std::move(*ended));
}

}  // namespace hostfit::server
