#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "http/limits.hpp"
#include "http/message.hpp"
#include "http/rate_limiter.hpp"
#include "support/descriptor.hpp"

namespace hostfit::server::http {

struct Connection {
  enum class Phase {
    fresh,
    receiving,  ///< The head is here, and the body is on its way.
    working,    ///< A worker has `request` and `response`.
    sending,
    idle,  ///< Kept open after a response.
    ended,
  };

  int socket = -1;
  Address peer;
  Address client;  ///< Whom the present request is from: the peer, or whom a proxy speaks for.
  bool surplus = false;  ///< Past a limit, and kept just long enough to be told so.
  bool refused = false;  ///< Its sender may not have finished.
  Phase phase = Phase::fresh;
  Clock::time_point deadline;
  Clock::time_point last_heard;  ///< When the last piece of the body arrived.
  std::size_t pooled_bytes = 0;  ///< What its body takes of the pool for large ones.
  Request request;
  Response response;
};

/// Reads and drops what has arrived. False once the sender has finished.
bool discard_input(const Descriptor& socket);

/// The open connections, held to the limits. Not for several threads.
class Connections {
 public:
  /// Sends the refusal to a connection that is about to be ended.
  using Refuse = std::function<void(Connection&, const Refusal&)>;

  Connections(Limits limits, Refuse refuse);

  /// False when there is not even room to refuse politely.
  [[nodiscard]] bool has_room_for(const Address& peer) const;
  Connection& open(int socket, const Address& peer);
  void close(Connection& connection);

  // The steps of one exchange.
  std::optional<Refusal> receive_head(Connection& connection, std::string_view own_origin);
  std::optional<Refusal> receive_body(Connection& connection, std::string_view bytes);
  void start_sending(Connection& connection, std::uint64_t bytes);
  void finish(Connection& connection);

  /// Ends the connections that are past their deadlines, and refuses those owed an answer.
  void enforce_deadlines();
  /// Discards what refused senders still send. False when there are none.
  bool drain_refused();

  [[nodiscard]] std::size_t count() const { return open_.size(); }
  /// Whether a caller has connected, and has yet to send the head of its first request.
  [[nodiscard]] bool any_fresh() const;
  [[nodiscard]] bool any_in_progress() const;

 private:
  /// Closing a socket with unread bytes resets it, and the sender would never see the refusal.
  struct Draining {
    Descriptor socket;
    Clock::time_point deadline;
  };

  [[nodiscard]] bool is_past_limit(const Address& peer) const;
  [[nodiscard]] bool leaves_few_descriptors(int socket) const;
  [[nodiscard]] Refusal too_large() const;
  /// The large upload that must give way when the pool is full. `asker` is one of them.
  Connection& upload_to_end(Connection& asker);
  void drop_body(Connection& connection);

  Limits limits_;
  Refuse refuse_;
  std::uint64_t descriptor_limit_;
  RateLimiter rate_;
  std::unordered_map<int, Connection> open_;
  std::map<Address, int> admitted_by_subscriber_;
  std::size_t surplus_ = 0;
  std::size_t pooled_bytes_ = 0;
  std::vector<Draining> draining_;
};

}  // namespace hostfit::server::http
