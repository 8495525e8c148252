#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace hostfit::server {

/// How a background thread waits for its next round. False when `stop` was requested, which also
/// ends the wait.
inline bool rest_for(const std::stop_token& stop, std::chrono::steady_clock::duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace hostfit::server
