#include "cli/database_watch.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <memory>
#include <utility>

#include "boinc_db/follower.hpp"
#include "boinc_db/location.hpp"
#include "boinc_db/served_loading.hpp"
#include "catalog/boinc_listing.hpp"
#include "routes/log.hpp"
#include "routes/rest.hpp"

namespace hostfit::server {
namespace {

using WatchClock = std::chrono::steady_clock;

/// After each step the database is left alone for this many times as long as the step took.
constexpr int rest_per_work = 19;
constexpr std::chrono::seconds rest_when_idle{1};
constexpr std::chrono::seconds longest_rest{30};

/// Whether a version's folder waits for BOINC's `update_versions`.
bool has_unlisted_version(const Project& project) {
  const auto is_unlisted = [&](const AppVersion& version) {
    return find_listed(*project.database, version) == nullptr;
  };
  return project.database && std::ranges::any_of(project.apps, [&](const App& app) {
           return std::ranges::any_of(app.versions, is_unlisted);
         });
}

class DatabaseWatch {
 public:
  DatabaseWatch(LiveProject& project, Store& store, Service& service)
      : project_(project),
        store_(store),
        follower_(
            [folder = project.snapshot()->project.folder] { return boinc_database_of(folder); },
            store,
            {.listing = [this](BoincListing listing) { take(std::move(listing)); },
             .ending =
                 [&service](EndedJob ended) {
                   service.publish_outcomes(
                       {.host_id = ended.host, .recorded = {std::move(ended.job)}});
                 }}),
        has_listing_(project.snapshot()->project.database != nullptr) {}

  /// Returns how long to rest.
  WatchClock::duration step() {
    if (auto snapshot = project_.snapshot(); snapshot != snapshot_) {
      snapshot_ = std::move(snapshot);
      follower_.await_version(has_unlisted_version(snapshot_->project));
    }
    const WatchClock::time_point start = WatchClock::now();
    try {
      if (!follower_.step(current_time())) return rest_when_idle;
      return std::min<WatchClock::duration>((WatchClock::now() - start) * rest_per_work,
                                            longest_rest);
    } catch (const std::exception& error) {
      note_failure(error);
      rest_after_failure_ = std::clamp(2 * rest_after_failure_, rest_when_idle, longest_rest);
      return rest_after_failure_;
    }
  }

 private:
  void take(BoincListing listing) {
    project_.set_database(std::move(listing));
    project_.set_database_state(DatabaseState::working);
    has_listing_ = true;
    rest_after_failure_ = {};
    if (std::exchange(is_failing_, false)) LogEvent(LogLevel::info, "boinc_db_recovered").write();
  }

  void note_failure(const std::exception& error) {
    if (!std::exchange(is_failing_, true)) {
      LogEvent(LogLevel::error, "boinc_db_failed").with("message", error.what()).write();
    }
    project_.set_database_state(DatabaseState::failing);
    if (has_listing_) return;
    try {
      if (const auto saved = served_loading(store_).database) project_.set_database(*saved);
      has_listing_ = true;
    } catch (const ServiceError&) {
      return;  // The store's failure is logged elsewhere, and the next step asks it again.
    }
  }

  LiveProject& project_;
  Store& store_;
  DatabaseFollower follower_;
  std::shared_ptr<const Snapshot> snapshot_;
  bool has_listing_;
  bool is_failing_ = false;
  std::chrono::seconds rest_after_failure_{};
};

}  // namespace

void watch_database(const std::stop_token& stop, LiveProject& project, Store& store,
                    Service& service) {
  DatabaseWatch watch(project, store, service);
  while (!stop.stop_requested()) rest_for(stop, watch.step());
}

}  // namespace hostfit::server
