#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "http/message.hpp"

namespace hostfit::server::http {

struct UpstreamSettings {
  std::string url;
  std::string ca_file;  ///< Trusted in place of the system's certificates, unless it is empty.
  std::chrono::seconds timeout{120};
  std::size_t reply_bytes = std::size_t{64} << 20U;  ///< A larger reply is a failure.
};

/// `url` as it may be shown, which is without its user, password and query.
/// Nothing unless it is an absolute http or https URL.
std::optional<std::string> shown_url(const std::string& url);

/// The server behind a proxy. One thread carries all requests to it, however many of them wait.
/// Each goes over a connection of its own and follows no redirect, so none is ever sent twice.
class Upstream {
 public:
  struct Result {
    std::optional<Response> response;  ///< Whole, and no longer compressed.
    std::string failure;               ///< Why there is none.
  };
  /// Called on the one thread, so it must be quick. It must not throw.
  using Done = std::function<void(Result)>;

  explicit Upstream(UpstreamSettings settings);
  Upstream(const Upstream&) = delete;
  Upstream& operator=(const Upstream&) = delete;
  /// Gives up the requests that still wait, and calls nothing for them.
  ~Upstream();

  /// Sends the request's method, body and end-to-end headers, and its address as X-Forwarded-For.
  /// The body is freed as soon as it has been sent.
  void send(Request request, Done done);

  /// Whether `request` is one that this object sent, and so has gone round in a circle.
  [[nodiscard]] bool has_sent(const Request& request) const;

 private:
  class Carrier;

  std::string via_;
  std::unique_ptr<Carrier> carrier_;
};

}  // namespace hostfit::server::http
