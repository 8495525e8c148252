#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "http/limits.hpp"

struct MHD_Connection;

namespace hostfit::server::http {

/// Threads that work on connections in the order given.
class Workers {
 public:
  using Work = std::function<void(std::span<MHD_Connection* const>)>;

  /// A free thread takes all that wait, up to `batch`.
  Workers(int count, std::size_t batch, Work work);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Works on those that are still waiting.
  ~Workers();

  void add(MHD_Connection* link);
  /// Takes back those that were added up to `time`, and that no thread has begun.
  std::vector<MHD_Connection*> withdraw(Clock::time_point time);

 private:
  struct Waiting {
    MHD_Connection* link;
    Clock::time_point since;
  };

  /// Empty when it is time to end.
  std::vector<MHD_Connection*> take();
  /// The caller holds the mutex.
  std::vector<MHD_Connection*> remove_first(std::size_t most, Clock::time_point added_by);

  const std::size_t batch_;
  const Work work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Waiting> waiting_;
  bool ending_ = false;
  std::vector<std::jthread> threads_;  ///< Last, so that they end before the rest does.
};

}  // namespace hostfit::server::http
