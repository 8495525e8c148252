#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "decide/experience.hpp"
#include "routes/live_project.hpp"
#include "store/store.hpp"

namespace hostfit::server {

/// In the background, halts the rollouts that fail, learns speeds from the fleet, and takes in what
/// other servers and the admin have stored of either. While the store is down, the last stands.
class ReleaseWatch {
 public:
  ReleaseWatch(const LiveProject& project, Store& store);

  /// Never null.
  [[nodiscard]] std::shared_ptr<const Experience> experience() const;
  /// In Prometheus's text format.
  [[nodiscard]] std::string metrics(const Project& project) const;

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);
  void review(const std::stop_token& stop);
  void refresh();

  const LiveProject& project_;
  Store& store_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Experience> experience_;  ///< Guarded by `mutex_`.
  // What the last review saw, which only the watching thread touches.
  std::weak_ptr<const Snapshot> reviewed_snapshot_;
  std::int64_t reviewed_revision_ = -1;
  Clock::time_point next_review_;
  std::jthread thread_;
};

}  // namespace hostfit::server
