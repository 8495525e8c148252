#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_set>

#include "boinc_db/boinc_database.hpp"

namespace hostfit::server {

struct FollowerPace {
  std::chrono::seconds listing_every{30};
  std::chrono::seconds awaited_listing_every{1};
  /// Between two walks for invalid results: this for each step of the last one, up to the longest.
  std::chrono::seconds pause_per_results_step{10};
  std::chrono::seconds longest_results_pause{300};
  std::chrono::seconds open_jobs_every{3600};
  std::int64_t results_per_step = 2000;
  std::int64_t jobs_per_step = 200;
};

/// Keeps hostfit abreast of BOINC's database, one small step at a time.
class DatabaseFollower {
 public:
  using Locator = std::function<sql::MariadbUrl()>;
  /// Are told what a step has found.
  struct Receivers {
    std::function<void(BoincListing)> listing;
    std::function<void(EndedJob)> ending;  ///< Once for each, after the store has it.
  };

  DatabaseFollower(Locator locate, Store& store, Receivers receive, FollowerPace pace = {});

  /// Does the most urgent thing that is due, and returns false when nothing is. After it has thrown
  /// `BoincDatabaseError` or `InputError`, the next step locates the database and connects anew.
  bool step(UnixTime now);

  /// While a version is about to be added, the versions are read often. Until they are, BOINC could
  /// send it under a mark that its predecessor earned.
  void await_version(bool is_awaited) { awaits_version_ = is_awaited; }

 private:
  bool do_what_is_due(BoincDatabase& database, UnixTime now);
  void walk_results(BoincDatabase& database, UnixTime now);
  void walk_open_jobs(BoincDatabase& database, UnixTime now);
  void record(const JobEnding& ending);

  Locator locate_;
  Store& store_;
  Receivers receive_;
  FollowerPace pace_;
  std::optional<BoincDatabase> database_;
  bool awaits_version_ = false;
  bool has_just_listed_ = false;
  UnixTime listing_read_;
  UnixTime results_due_;
  UnixTime open_jobs_due_;
  std::int64_t last_result_ = 0;
  std::int64_t results_steps_ = 0;  ///< Of the present walk.
  OpenJob last_job_;
  /// The invalid results of the last walk and of this one, which spare the store a write each.
  std::unordered_set<std::int64_t> invalid_before_;
  std::unordered_set<std::int64_t> invalid_now_;
};

}  // namespace hostfit::server
