#include "routes/gateway/task_pool.hpp"

#include <utility>

namespace hostfit::server::gateway {

TaskPool::TaskPool(int threads) {
  for (int made = 0; made < threads; ++made) threads_.emplace_back([this] { work(); });
}

void TaskPool::add(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
}

void TaskPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void TaskPool::work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return is_stopped_ || !tasks_.empty(); });
    if (is_stopped_) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace hostfit::server::gateway
