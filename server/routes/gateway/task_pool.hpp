#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hostfit::server::gateway {

/// Threads that run tasks in the order given. A task must neither wait nor throw.
class TaskPool {
 public:
  explicit TaskPool(int threads);
  TaskPool(const TaskPool&) = delete;
  TaskPool& operator=(const TaskPool&) = delete;
  ~TaskPool() { stop(); }

  void add(std::function<void()> task);
  /// Waits for the running tasks. The others, and any that are added later, never run.
  void stop();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool is_stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace hostfit::server::gateway
