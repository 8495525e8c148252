#include "cli/store_upkeep.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "routes/log.hpp"

namespace hostfit::server {
namespace {

/// A log that somebody deleted is saved at the store's next use, which must not wait for a host.
constexpr std::chrono::seconds check_store_every{1};

void tidy_store(Store& store, std::chrono::days expire_after) {
  const std::optional<UnixTime> cutoff =
      expire_after.count() > 0 ? store.listened_since(expire_after, current_time()) : std::nullopt;
  if (const std::int64_t count = cutoff ? store.expire_hosts(*cutoff) : 0; count > 0) {
    LogEvent(LogLevel::info, "hosts_expired").with("count", count).write();
  } else {
    store.sweep();
  }
}

}  // namespace

void keep_store(const std::stop_token& stop, Store& store, std::chrono::days expire_after) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  std::chrono::sys_time<std::chrono::hours> last_hour;
  for (bool was_failing = false; !stop.stop_requested();) {
    try {
      store.checked_state();
      const auto hour = std::chrono::floor<std::chrono::hours>(current_time());
      if (hour != last_hour) {
        store.note_listening(hour);
        last_hour = hour;
        tidy_store(store, expire_after);
      }
      was_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(was_failing, true)) {
        LogEvent(LogLevel::error, "store_failed").with("message", error.what()).write();
      }
    }
    pause.wait_for(lock, stop, check_store_every, [] { return false; });
  }
}

}  // namespace hostfit::server
