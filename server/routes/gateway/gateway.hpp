#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "http/limits.hpp"
#include "http/upstream.hpp"
#include "routes/gateway/passage.hpp"
#include "routes/gateway/store_desk.hpp"
#include "routes/gateway/tally.hpp"
#include "routes/gateway/task_pool.hpp"
#include "routes/live_project.hpp"

namespace hostfit::server::gateway {

struct GatewaySettings {
  http::UpstreamSettings upstream;
  GatewayMode mode = GatewayMode::watch;
  std::size_t body_bytes = 0;  ///< A compressed request that unpacks to more is passed on unread.
};

/// What came of one request.
struct Passed {
  http::Response response;
  std::optional<http::Refusal> refusal;  ///< Stands in place of a response that BOINC never gave.
  Summary summary;
};

/// Carries requests to BOINC's scheduler and its replies back. Whatever fails on our side, both
/// still arrive, and no thread waits for BOINC.
class Gateway {
 public:
  /// Called once, on any thread.
  using Done = std::function<void(Passed)>;

  /// Is told, on any thread, of a visit that was stored after its reply had gone on.
  using StoredLate = std::function<void(const Summary&)>;

  Gateway(GatewaySettings settings, const LiveProject& project, Store& store,
          StoredLate stored_late);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  /// Gives up the requests that still wait.
  ~Gateway();

  /// Never waits.
  void pass(http::Request request, Surroundings surroundings, Done done);
  [[nodiscard]] Status status() const;

 private:
  struct Journey;
  using Travelling = std::shared_ptr<Journey>;

  // The steps of a journey, in order. Each runs on the thread on which the one before ended.
  void read(const Travelling& journey);
  void recall(const Travelling& journey);
  void forward(const Travelling& journey, std::optional<Recollection> past, bool store_answered);
  void receive(const Travelling& journey, http::Upstream::Result result);
  void record(const Travelling& journey);
  void amend(const Travelling& journey, Findings findings);
  void deliver(const Travelling& journey);

  /// Runs `step` at once, unless the request is so large that it would hold up others.
  void go_on(const Journey& journey, std::function<void()> step);
  [[nodiscard]] bool steers() const { return settings_.mode == GatewayMode::steer; }
  void log_findings(const Findings& findings, BoincHostId host) const;
  void back_off(const Travelling& journey, std::string failure);
  void keep_time(const std::stop_token& stop);

  const GatewaySettings settings_;
  const LiveProject& project_;
  const StoredLate stored_late_;
  Tally tally_;
  std::atomic<int> scheduler_version_ = 0;  ///< From the latest reply that told it.
  TaskPool workers_;
  // Each ends before the one that it hands journeys to.
  StoreDesk writer_;
  http::Upstream upstream_;
  StoreDesk reader_;
  std::jthread timekeeper_;  ///< Last, so that it ends before the rest does.
};

}  // namespace hostfit::server::gateway
