#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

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

 private:
  /// Empty when it is time to end.
  std::vector<MHD_Connection*> take();

  const std::size_t batch_;
  const Work work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<MHD_Connection*> waiting_;
  bool ending_ = false;
  std::vector<std::jthread> threads_;  ///< Last, so that they end before the rest does.
};

}  // namespace hostfit::server::http
