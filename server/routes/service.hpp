#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "http/server.hpp"
#include "routes/call.hpp"
#include "routes/live_project.hpp"
#include "routes/metrics.hpp"
#include "routes/page/web.hpp"
#include "routes/routes.hpp"

namespace hostfit::server {

/// Leads each request to its route, turns failures into answers, and logs and counts them all.
class Service : public http::Handler {
 public:
  /// With an empty `public_url`, links are made from the name by which each client called.
  Service(const LiveProject& project, Store& store, Policy policy, std::string public_url);

  [[nodiscard]] http::Lane lane_of(const http::Request& request) const override;
  void answer(std::span<const http::Exchange> exchanges) override;
  http::Response refuse(const http::Request& request, const http::Refusal& refusal) override;

 private:
  struct Answer;
  class HostWork;

  Answer attempt(const http::Request& request, const std::shared_ptr<const Snapshot>& snapshot);
  void publish(Answer& answer, const http::Exchange& exchange, http::Clock::duration took);
  http::Response dispatch(const Route& route, Call& call,
                          const std::shared_ptr<const Snapshot>& snapshot);
  [[nodiscard]] bool hosts_are_held_up() const;
  /// Nothing when the store cannot be read or written, or a host could not be saved just now.
  [[nodiscard]] std::optional<FleetState> working_fleet() const;
  [[nodiscard]] http::Response health(const Snapshot& snapshot) const;
  [[nodiscard]] http::Response metrics(const Snapshot& snapshot) const;

  const LiveProject& project_;
  Store& store_;
  const Policy policy_;
  const std::string public_url_;
  Web web_;
  Metrics metrics_;
  /// Some faults of a store show only in a host's request.
  std::atomic<http::Clock::time_point> store_suspect_until_{};
  mutable std::mutex mutex_;
  std::multiset<http::Clock::time_point> host_work_starts_;  ///< Guarded by `mutex_`.
};

}  // namespace hostfit::server
