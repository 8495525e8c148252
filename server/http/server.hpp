#pragma once

#include <functional>
#include <memory>
#include <span>

#include "http/limits.hpp"
#include "http/listener.hpp"
#include "http/message.hpp"

namespace hostfit::server::http {

/// Each lane has threads of its own, so that a slow page or a lost database holds up no other.
enum class Lane {
  hosts,
  pages,
  status,
  immediate,  ///< On the thread that moves all bytes, so only for answers that never wait.
  detached,   ///< Handed to `Handler::answer_later`, and holds no thread while it waits.
};

struct Exchange {
  const Request& request;
  Response& response;
};

/// Sends the response to a detached request. Call it once, from any thread; it does nothing when
/// the server has stopped.
using Respond = std::function<void(Response)>;

/// Called from several threads at once. It must not throw.
class Handler {
 public:
  virtual ~Handler() = default;

  [[nodiscard]] virtual Lane lane_of(const Request& request) const = 0;
  /// Sets each response. More than one come only from the hosts' lane: see `Limits::host_batch`.
  virtual void answer(std::span<const Exchange> exchanges) = 0;
  /// For `Lane::detached`. It runs on the thread that moves all bytes, so it must not wait.
  virtual void answer_later(Request request, Respond respond) = 0;
  /// `request` holds as much as had arrived.
  virtual Response refuse(const Request& request, const Refusal& refusal) = 0;
};

/// Serves from construction to destruction, which gives requests in progress a few seconds to end.
class Server {
 public:
  Server(Listener listener, const Limits& limits, Handler& handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

 private:
  class Loop;

  std::unique_ptr<Loop> loop_;
};

}  // namespace hostfit::server::http
