#include "routes/gateway/store_desk.hpp"

#include <algorithm>
#include <exception>
#include <tuple>
#include <utility>

#include "hostfit/common/errors.hpp"
#include "routes/log.hpp"

namespace hostfit::server::gateway {
namespace {

constexpr std::size_t writes_per_commit = 32;
constexpr std::chrono::seconds pause_after_failure{1};
/// A task that fails this often, while the store passes its checks in between, is itself at fault.
constexpr int most_task_failures = 3;

}  // namespace

StoreDesk::StoreDesk(Store& store, Duty duty)
    : store_(store), duty_(duty), thread_([this] { run(); }) {}

StoreDesk::~StoreDesk() {
  const std::scoped_lock lock(mutex_);
  is_ending_ = true;
  changed_.notify_one();
}

bool StoreDesk::is_down() const {
  return is_failing_ || (working_since_ && Clock::now() - *working_since_ > patience);
}

void StoreDesk::add(Task task) {
  std::function<void(bool)> turned_away;
  {
    const std::scoped_lock lock(mutex_);
    const bool is_late = is_down();
    const bool is_kept =
        (!is_late || duty_ == Duty::writing) && bytes_ + task.bytes <= most_backlog_bytes;
    if (is_late || !is_kept) turned_away = std::exchange(task.done, nullptr);
    if (is_kept) {
      bytes_ += task.bytes;
      entries_.push_back({std::move(task), Clock::now()});
    } else {
      ++dropped_;
    }
  }
  changed_.notify_one();
  if (turned_away) turned_away(false);
}

StoreDesk::Waiters StoreDesk::take_waiters(std::size_t most, Clock::time_point added_by) {
  Waiters waiters;
  for (std::size_t at = 0; at < std::min(most, entries_.size()); ++at) {
    Entry& entry = entries_[at];
    if (entry.since > added_by) break;
    if (entry.task.done) waiters.push_back(std::exchange(entry.task.done, nullptr));
  }
  return waiters;
}

void StoreDesk::release_overdue() {
  std::unique_lock lock(mutex_);
  const Waiters waiters = take_waiters(SIZE_MAX, Clock::now() - patience);
  lock.unlock();
  for (const auto& waiter : waiters) waiter(false);
}

bool StoreDesk::works() const {
  const std::scoped_lock lock(mutex_);
  return !is_down();
}

StoreDesk::Status StoreDesk::status() const {
  const std::scoped_lock lock(mutex_);
  const auto backlog =
      std::ranges::count_if(entries_, [](const Entry& entry) { return !entry.task.done; });
  return {!is_down(), static_cast<std::size_t>(backlog), dropped_};
}

void StoreDesk::remove_first(std::size_t count) {
  for (; count > 0; --count) {
    bytes_ -= entries_.front().task.bytes;
    entries_.pop_front();
  }
}

std::vector<StoreDesk::Entry*> StoreDesk::next_batch() {
  while (duty_ == Duty::reading && !entries_.empty() && !entries_.front().task.done)
    remove_first(1);
  // One that has failed is tried alone, so that it takes no other down with it.
  const bool is_alone = duty_ == Duty::reading || entries_.empty() || entries_.front().failures > 0;
  std::vector<Entry*> batch(std::min(entries_.size(), is_alone ? 1 : writes_per_commit));
  for (std::size_t at = 0; at < batch.size(); ++at) batch[at] = &entries_[at];
  return batch;
}

StoreDesk::Ending StoreDesk::attempt(std::span<Entry* const> batch) {
  const auto work = [&] {
    for (const Entry* entry : batch) entry->task.work(store_);
  };
  try {
    batch.size() > 1 ? store_.commit_together(work) : work();
    return Ending::done;
  } catch (const ServiceError& error) {
    LogEvent(LogLevel::error, "store_failed").with("message", error.what()).write();
    return Ending::store_failed;
  } catch (const std::exception& error) {
    if (batch.size() == 1) {
      LogEvent(LogLevel::error, "visit_not_stored").with("message", error.what()).write();
    }
    return Ending::task_failed;
  }
}

StoreDesk::Waiters StoreDesk::settle(std::size_t count, Ending ending) {
  if (ending == Ending::done) {
    Waiters waiters;
    for (std::size_t at = 0; at < count; ++at) {
      Task& task = entries_[at].task;
      if (task.done) {
        waiters.push_back(std::move(task.done));
      } else if (task.caught_up) {
        waiters.emplace_back([caught_up = std::move(task.caught_up)](bool) { caught_up(); });
      }
    }
    remove_first(count);
    return waiters;
  }
  for (std::size_t at = 0; at < count; ++at) ++entries_[at].failures;
  is_failing_ = ending == Ending::store_failed;
  const bool is_hopeless =
      count == 1 && (!is_failing_ || entries_.front().failures >= most_task_failures);
  const std::size_t lost = is_hopeless ? 1 : 0;
  Waiters waiters = take_waiters(is_failing_ ? SIZE_MAX : lost, Clock::time_point::max());
  remove_first(lost);
  dropped_ += lost;
  return waiters;
}

bool StoreDesk::has_recovered() {
  try {
    // A database that takes no writes may still be read.
    std::ignore = duty_ == Duty::writing ? store_.checked_state() : store_.state();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void StoreDesk::run() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return is_ending_ || is_failing_ || !entries_.empty(); });
    if (is_failing_) {
      changed_.wait_for(lock, pause_after_failure, [this] { return is_ending_; });
      lock.unlock();
      const bool works = has_recovered();
      lock.lock();
      is_failing_ = !works;
    }
    if (is_ending_ && (is_failing_ || entries_.empty())) break;
    const std::vector<Entry*> batch = is_failing_ ? std::vector<Entry*>() : next_batch();
    if (batch.empty()) continue;
    working_since_ = Clock::now();
    lock.unlock();
    const Ending ending = attempt(batch);
    lock.lock();
    working_since_.reset();
    const Waiters waiters = settle(batch.size(), ending);
    lock.unlock();
    for (const auto& waiter : waiters) waiter(ending == Ending::done);
    lock.lock();
  }
  if (duty_ == Duty::writing && !entries_.empty()) {
    LogEvent(LogLevel::error, "visit_not_stored")
        .with("message", "the server stopped while the store was down")
        .with("count", std::ssize(entries_))
        .write();
  }
}

}  // namespace hostfit::server::gateway
