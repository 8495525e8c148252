#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "fleet/sweep.hpp"
#include "store/store.hpp"

namespace hostfit::server {
struct Project;
}

namespace hostfit::server::web {

/// Something to find out about the whole fleet.
struct Inquiry {
  std::string key;
  std::shared_ptr<const Project> project;  ///< If the answer holds for this snapshot only.
  bool can_sample = true;
  bool is_draft = false;  ///< One of many, of which only the latest few are remembered.
  /// Gives JSON text. It may be called on another thread, after `ask` has returned.
  std::function<std::string(const Sweep&)> answer;
};

struct Bulletin {
  std::string answer;          ///< Empty when there is none yet.
  bool refining = false;       ///< A better answer is on its way: ask again.
  double progress = 0;         ///< From 0 to 1, while it is.
  std::chrono::seconds age{};  ///< Of an answer that the fleet has changed since; else 0.
};

struct SweepPolicy {
  /// This many hosts are judged while the caller waits.
  std::uint64_t sample = 2000;
  /// A question that was not asked again for this long gives way to others.
  std::chrono::milliseconds attention{3000};
  /// While the fleet keeps changing, the worker rests this many times as long as a sweep took.
  int rest_factor = 10;
  std::chrono::seconds max_age{600};  ///< After this, a fresh sample beats an outdated count.
  std::size_t kept_drafts = 8;
};

/// Answers at once, from its memory or from a sample, and has one thread work out the exact answer
/// for as long as somebody is waiting for it. Any number of threads may ask.
class SweepDesk {
 public:
  explicit SweepDesk(const SweepPolicy& policy = {});

  /// `fleet` is the store's present state. Throws what the question threw, here or on the worker.
  Bulletin ask(const Inquiry& inquiry, const FleetState& fleet);

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry;

  std::shared_ptr<Entry> entry_for(const Inquiry& inquiry);
  [[nodiscard]] bool is_worth_showing(const Entry& entry, const FleetState& fleet) const;
  [[nodiscard]] bool needs_sweep(const Entry& entry, const FleetState& fleet) const;
  [[nodiscard]] bool is_attended(const Entry& entry) const;
  [[nodiscard]] std::shared_ptr<Entry> next_waiting() const;
  void work(const std::stop_token& stop);
  void sweep(Entry& entry, std::unique_lock<std::mutex>& lock, const std::stop_token& stop);

  const SweepPolicy policy_;
  std::mutex mutex_;
  std::condition_variable_any asked_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< The one asked last comes first.
  std::jthread worker_;                        ///< Last, so that it stops before the rest goes.
};

}  // namespace hostfit::server::web
