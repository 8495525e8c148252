#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "store/store.hpp"

namespace hostfit::server::gateway {

/// Uses the store on a thread of its own, so that no request waits long for a database that is
/// slow, stuck or lost.
class StoreDesk {
 public:
  enum class Duty {
    reading,  ///< Work that nobody waits for any longer is dropped.
    writing,  ///< It is kept, and done in order once the store works again.
  };

  struct Task {
    /// May run more than once, and long after `done`.
    std::function<void(Store&)> work;
    /// Called once, on any thread, and must be quick. What `work` made may be read only after true.
    std::function<void(bool has_worked)> done;
    std::size_t bytes = 0;  ///< Roughly the memory that `work` holds.
    /// If set, it is called when `work` has worked after all, though `done` was told false.
    std::function<void()> caught_up;
  };

  struct Status {
    bool works = true;
    std::size_t backlog = 0;    ///< Tasks that are still to do, though nobody waits for them.
    std::uint64_t dropped = 0;  ///< Tasks that will never be done.
  };

  static constexpr std::chrono::seconds patience{3};
  static constexpr std::size_t most_backlog_bytes = std::size_t{128} << 20U;

  StoreDesk(Store& store, Duty duty);
  StoreDesk(const StoreDesk&) = delete;
  StoreDesk& operator=(const StoreDesk&) = delete;
  /// Does the work that is left, for as long as the store takes it.
  ~StoreDesk();

  void add(Task task);
  /// Tells those who have waited past `patience` to go on. Call it a few times a second.
  void release_overdue();
  [[nodiscard]] bool works() const;
  [[nodiscard]] Status status() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Waiters = std::vector<std::function<void(bool)>>;

  struct Entry {
    Task task;  ///< Its `done` is empty once it has been called.
    Clock::time_point since;
    int failures = 0;
  };

  enum class Ending { done, store_failed, task_failed };

  void run();
  [[nodiscard]] bool has_recovered();
  [[nodiscard]] Ending attempt(std::span<Entry* const> batch);

  // The caller of these holds the mutex.
  [[nodiscard]] bool is_down() const;
  [[nodiscard]] std::vector<Entry*> next_batch();
  Waiters take_waiters(std::size_t most, Clock::time_point added_by);
  Waiters settle(std::size_t count, Ending ending);
  void remove_first(std::size_t count);

  Store& store_;
  const Duty duty_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;  ///< Those in work stay at the front until they are settled.
  std::size_t bytes_ = 0;
  std::optional<Clock::time_point> working_since_;
  bool is_failing_ = false;
  bool is_ending_ = false;
  std::uint64_t dropped_ = 0;
  std::jthread thread_;  ///< Last, so that it ends before the rest does.
};

}  // namespace hostfit::server::gateway
