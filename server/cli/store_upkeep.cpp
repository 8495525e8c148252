#include "cli/store_upkeep.hpp"

#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "boinc_db/served_loading.hpp"
#include "routes/log.hpp"
#include "routes/rest.hpp"

namespace hostfit::server {
namespace {

/// A log that somebody deleted is saved at the store's next use, which must not wait for a host.
constexpr std::chrono::seconds check_store_every{1};

void tidy_store(Store& store, std::chrono::days expire_after) {
  store.forget_old_jobs(current_time());
  const std::optional<UnixTime> cutoff =
      expire_after.count() > 0 ? store.listened_since(expire_after, current_time()) : std::nullopt;
  if (const std::int64_t count = cutoff ? store.expire_hosts(*cutoff) : 0; count > 0) {
    LogEvent(LogLevel::info, "hosts_expired").with("count", count).write();
  } else {
    store.sweep();
  }
}

}  // namespace

void keep_store(const std::stop_token& stop, Store& store, const LiveProject& project,
                const Upkeep& upkeep) {
  std::optional<std::shared_ptr<const BoincListing>> saved_listing;
  std::shared_ptr<const RuleFiles> saved_rules;
  std::chrono::sys_time<std::chrono::hours> last_hour;
  for (bool was_failing = false; !stop.stop_requested();) {
    try {
      store.checked_state();
      const auto hour = std::chrono::floor<std::chrono::hours>(current_time());
      if (hour != last_hour) {
        store.note_listening(hour);
        last_hour = hour;
        tidy_store(store, upkeep.expire_after);
      }
      // Until BOINC's database has answered, what an earlier server read there must stay.
      const auto listing = project.snapshot()->project.database;
      if (saved_listing != listing && (listing || !upkeep.reads_database)) {
        save_served_loading(store, {.sent_by_boinc = upkeep.is_gateway, .database = listing});
        saved_listing = listing;
      }
      const auto rules = project.snapshot()->project.rule_files;
      if (upkeep.is_gateway && saved_rules != rules) {
        save_served_rules(store, *rules);
        saved_rules = rules;
      }
      was_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(was_failing, true)) {
        LogEvent(LogLevel::error, "store_failed").with("message", error.what()).write();
      }
    }
    rest_for(stop, check_store_every);
  }
}

}  // namespace hostfit::server
