#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "http/server.hpp"
#include "routes/call.hpp"
#include "routes/gateway/gateway.hpp"
#include "routes/live_project.hpp"
#include "routes/metrics.hpp"
#include "routes/page/web.hpp"
#include "routes/release_watch.hpp"
#include "routes/routes.hpp"

namespace hostfit::server {

/// Leads each request to its route, turns failures into answers, and logs and counts them all.
class Service : public http::Handler {
 public:
  /// With an empty `public_url`, links are made from the name by which each client called.
  /// With `gateway`, scheduler requests are passed on to BOINC.
  Service(const LiveProject& project, Store& store, Policy policy, std::string public_url,
          std::optional<gateway::GatewaySettings> gateway = {});

  [[nodiscard]] http::Lane lane_of(const http::Request& request) const override;
  void answer(std::span<const http::Exchange> exchanges) override;
  void answer_later(http::Request request, http::Respond respond) override;
  http::Response refuse(const http::Request& request, const http::Refusal& refusal) override;

  /// Logs and counts the outcomes that the store has kept. Any thread may call it.
  void publish_outcomes(const Summary& summary);

 private:
  struct Answer;
  class HostWork;

  [[nodiscard]] const Route& route_of(const http::Request& request) const;
  [[nodiscard]] std::string project_url(const http::Request& request) const;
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
  std::atomic<bool> has_asked_for_public_url_ = false;
  Web web_;
  Metrics metrics_;
  ReleaseWatch releases_{project_, store_};
  /// Some faults of a store show only in a host's request.
  std::atomic<http::Clock::time_point> store_suspect_until_{};
  mutable std::mutex mutex_;
  std::multiset<http::Clock::time_point> host_work_starts_;  ///< Guarded by `mutex_`.
  std::unique_ptr<gateway::Gateway> gateway_;  ///< Last, since its threads use the rest.
};

}  // namespace hostfit::server
