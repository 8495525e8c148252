#include "http/connections.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <tuple>
#include <utility>

#include "support/text.hpp"

namespace hostfit::server::http {
namespace {

using namespace std::chrono_literals;
using Phase = Connection::Phase;

/// How many connections may be in the middle of being turned away, and for how long.
constexpr std::size_t max_departing = 128;
constexpr Clock::duration time_to_depart = 2s;

/// Bodies up to this size are always taken; larger ones share a pool.
constexpr std::size_t ordinary_body_bytes = std::size_t{64} << 10U;
/// An upload that has been silent for this long is the first to give up its place in the pool.
constexpr Clock::duration stalled_after = 2s;

constexpr std::int64_t slowest_download_bytes_per_second = 1024;

Clock::duration time_for(std::uint64_t bytes, std::int64_t bytes_per_second) {
  return std::chrono::microseconds(static_cast<std::int64_t>(bytes) * 1'000'000 / bytes_per_second);
}

bool is_host_and_port(std::string_view text) {
  const auto fits = [](char c) {
    return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || is_digit(c) || contains("-._:[]", {&c, 1});
  };
  return !text.empty() && text.size() <= 200 && std::ranges::all_of(text, fits);
}

std::string origin_named_in(const Request& request, bool from_proxy, std::string_view own_origin) {
  const std::string_view host = request.header("Host");
  if (!is_host_and_port(host)) return std::string(own_origin);
  const bool secure = from_proxy && equals_any_case(request.header("X-Forwarded-Proto"), "https");
  return fmt::format("{}://{}", secure ? "https" : "http", host);
}

std::uint64_t descriptor_limit() {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

}  // namespace

bool discard_input(const Descriptor& socket) {
  constexpr int most_reads_at_once = 64;
  std::array<char, ordinary_body_bytes> unwanted;
  for (int reads = 0; reads < most_reads_at_once; ++reads) {
    const ssize_t count = recv(socket.get(), unwanted.data(), unwanted.size(), MSG_DONTWAIT);
    if (count <= 0) return count < 0 && errno == EAGAIN;
  }
  return true;
}

Connections::Connections(Limits limits, Refuse refuse)
    : limits_(std::move(limits)),
      refuse_(std::move(refuse)),
      descriptor_limit_(descriptor_limit()),
      rate_(limits_.requests_per_minute) {}

bool Connections::is_past_limit(const Address& peer) const {
  if (std::cmp_greater_equal(open_.size() - surplus_, limits_.connections)) return true;
  const bool exempt =
      peer.is_loopback() ? limits_.exempt_loopback : is_within(peer, limits_.trusted_proxies);
  const auto admitted = admitted_by_subscriber_.find(peer.subscriber());
  return !exempt && admitted != admitted_by_subscriber_.end() &&
         admitted->second >= limits_.connections_per_address;
}

// A new descriptor gets the lowest free number. The last ones are left to the store and reloads.
bool Connections::leaves_few_descriptors(int socket) const {
  constexpr int kept_free = 32;
  constexpr std::size_t always_served = 4;
  return std::cmp_greater_equal(std::int64_t{socket} + kept_free, descriptor_limit_) &&
         open_.size() - surplus_ >= always_served;
}

bool Connections::has_room_for(const Address& peer) const {
  return surplus_ < max_departing || !is_past_limit(peer);
}

Connection& Connections::open(int socket, const Address& peer) {
  const bool surplus = is_past_limit(peer) || leaves_few_descriptors(socket);
  if (surplus) {
    ++surplus_;
  } else {
    ++admitted_by_subscriber_[peer.subscriber()];
  }
  const Clock::time_point deadline = Clock::now() + (surplus ? time_to_depart : limits_.timeout);
  return open_[socket] = {.socket = socket,
                          .peer = peer,
                          .client = peer,
                          .surplus = surplus,
                          .deadline = deadline};
}

void Connections::close(Connection& connection) {
  finish(connection);
  if (connection.surplus) {
    --surplus_;
  } else if (--admitted_by_subscriber_[connection.peer.subscriber()] == 0) {
    admitted_by_subscriber_.erase(connection.peer.subscriber());
  }
  const int socket = connection.socket;
  if (connection.refused && draining_.size() < max_departing) {
    shutdown(socket, SHUT_WR);
    Descriptor copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    if (copy) draining_.push_back({std::move(copy), Clock::now() + time_to_depart});
  }
  open_.erase(socket);
}

Refusal Connections::too_large() const {
  const Bytes limit{static_cast<double>(limits_.body_bytes)};
  return {"body_size", 413, "the request is larger than the limit of " + to_string(limit)};
}

std::optional<Refusal> Connections::receive_head(Connection& connection,
                                                 std::string_view own_origin) {
  Request& request = connection.request;
  const Clock::time_point now = Clock::now();
  const std::optional<Address> forwarded =
      forwarded_client(connection.peer, request.headers, limits_.trusted_proxies);
  const Address client = forwarded.value_or(connection.peer);
  connection.client = client;
  request.address = to_string(client);
  request.origin = origin_named_in(request, forwarded.has_value(), own_origin);
  connection.phase = Phase::receiving;
  connection.deadline = now + limits_.timeout;

  if (connection.surplus) return Refusal{"connections", 503, "too many connections", 10s};
  const bool unmetered = !limits_.unmetered_folder.empty() && request.method == "GET" &&
                         request.path.starts_with(limits_.unmetered_folder);
  const bool exempt = unmetered || (limits_.exempt_loopback && !forwarded && client.is_loopback());
  if (const auto wait = exempt ? std::nullopt : rate_.take(client, now)) {
    return Refusal{"rate", 429,
                   fmt::format("this address has sent more than the limit of {} requests a minute",
                               limits_.requests_per_minute),
                   *wait};
  }
  const std::uint64_t announced = parse_unsigned(request.header("Content-Length")).value_or(0);
  if (announced > limits_.body_bytes) return too_large();
  request.body.reserve(std::min<std::size_t>(announced, ordinary_body_bytes));
  return std::nullopt;
}

std::optional<Refusal> Connections::receive_body(Connection& connection, std::string_view bytes) {
  std::string& body = connection.request.body;
  const std::size_t size = body.size() + bytes.size();
  if (size > limits_.body_bytes) return too_large();
  connection.last_heard = Clock::now();
  if (size > ordinary_body_bytes) {
    pooled_bytes_ += size - std::exchange(connection.pooled_bytes, size);
    while (pooled_bytes_ > limits_.pooled_bodies * limits_.body_bytes) {
      Refusal refusal{"busy", 503, "too many large requests are arriving at once", 10s};
      Connection& loser = upload_to_end(connection);
      drop_body(loser);
      if (&loser == &connection) return refusal;
      refuse_(loser, refusal);
      loser.phase = Phase::ended;
      shutdown(loser.socket, SHUT_RDWR);
    }
  }
  body += bytes;
  connection.deadline += time_for(bytes.size(), limits_.slowest_upload_bytes_per_second);
  return std::nullopt;
}

// A stalled upload goes first. Otherwise the client that holds the most pays, with its stalest one,
// so that no client can keep another out.
Connection& Connections::upload_to_end(Connection& asker) {
  std::map<Address, std::size_t> held;
  for (const auto& [socket, one] : open_) held[one.client.subscriber()] += one.pooled_bytes;
  const auto rank = [&](const Connection& one) {
    const Clock::duration silence = asker.last_heard - one.last_heard;
    return std::tuple(silence > stalled_after, held[one.client.subscriber()], silence);
  };
  Connection* loser = &asker;
  for (auto& [socket, one] : open_) {
    // A worker may be reading the body of a request that is whole.
    if (one.phase == Phase::working || one.pooled_bytes == 0) continue;
    if (rank(one) > rank(*loser)) loser = &one;
  }
  return *loser;
}

void Connections::drop_body(Connection& connection) {
  pooled_bytes_ -= std::exchange(connection.pooled_bytes, 0);
  // Unlike assigning to it, this also gives up its memory.
  std::string().swap(connection.request.body);
}

void Connections::start_sending(Connection& connection, std::uint64_t bytes) {
  drop_body(connection);
  connection.phase = Phase::sending;
  connection.deadline =
      Clock::now() + limits_.timeout + time_for(bytes, slowest_download_bytes_per_second);
}

void Connections::finish(Connection& connection) {
  drop_body(connection);
  connection.request = {};
  if (connection.phase != Phase::ended) connection.phase = Phase::idle;
  connection.deadline = Clock::now() + limits_.timeout;
}

void Connections::enforce_deadlines() {
  const Clock::time_point now = Clock::now();
  rate_.forget_rested(now);
  for (auto& [socket, connection] : open_) {
    if (connection.phase == Phase::working || now < connection.deadline) continue;
    if (connection.phase == Phase::fresh || connection.phase == Phase::receiving) {
      if (connection.phase == Phase::fresh) connection.request.address = to_string(connection.peer);
      refuse_(connection, {"timeout", 408, "the request took too long to arrive", 60s});
    }
    connection.phase = Phase::ended;
    shutdown(socket, SHUT_RDWR);
  }
}

bool Connections::drain_refused() {
  std::erase_if(draining_, [](const Draining& entry) {
    return !discard_input(entry.socket) || Clock::now() > entry.deadline;
  });
  return !draining_.empty();
}

bool Connections::any_fresh() const {
  return std::ranges::any_of(open_,
                             [](const auto& entry) { return entry.second.phase == Phase::fresh; });
}

bool Connections::any_in_progress() const {
  return std::ranges::any_of(open_, [](const auto& entry) {
    const Phase phase = entry.second.phase;
    return phase == Phase::receiving || phase == Phase::working || phase == Phase::sending;
  });
}

}  // namespace hostfit::server::http
