#include "http/workers.hpp"

#include <cstdint>

namespace hostfit::server::http {

Workers::Workers(int count, std::size_t batch, Work work) : batch_(batch), work_(std::move(work)) {
  for (int made = 0; made < count; ++made) {
    threads_.emplace_back([this] {
      for (auto links = take(); !links.empty(); links = take()) work_(links);
    });
  }
}

Workers::~Workers() {
  const std::scoped_lock lock(mutex_);
  ending_ = true;
  changed_.notify_all();
}

void Workers::add(MHD_Connection* link) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({link, Clock::now()});
  }
  changed_.notify_one();
}

std::vector<MHD_Connection*> Workers::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ending_ || !waiting_.empty(); });
  return remove_first(batch_, Clock::time_point::max());
}

std::vector<MHD_Connection*> Workers::withdraw(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  return remove_first(SIZE_MAX, time);
}

std::vector<MHD_Connection*> Workers::remove_first(std::size_t most, Clock::time_point added_by) {
  std::vector<MHD_Connection*> links;
  while (links.size() < most && !waiting_.empty() && waiting_.front().since <= added_by) {
    links.push_back(waiting_.front().link);
    waiting_.pop_front();
  }
  return links;
}

}  // namespace hostfit::server::http
