#include "http/workers.hpp"

#include <algorithm>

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
    waiting_.push_back(link);
  }
  changed_.notify_one();
}

std::vector<MHD_Connection*> Workers::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ending_ || !waiting_.empty(); });
  const auto last =
      waiting_.begin() + static_cast<std::ptrdiff_t>(std::min(batch_, waiting_.size()));
  std::vector<MHD_Connection*> taken(waiting_.begin(), last);
  waiting_.erase(waiting_.begin(), last);
  return taken;
}

}  // namespace hostfit::server::http
