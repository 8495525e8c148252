#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/inputs.hpp"
#include "http/limits.hpp"
#include "routes/call.hpp"
#include "routes/gateway/gateway.hpp"
#include "terminal/command_line.hpp"

namespace hostfit::server {

/// The flags of `serve`, as they were given.
struct ServeOptions {
  std::string project;
  std::string listen = "127.0.0.1:8080";
  std::string database;
  std::string public_url;
  std::vector<std::string> trusted_proxies;
  bool registered_only = false;
  std::int64_t trial_seconds = Policy{}.trial_time_limit.count();
  int expire_days = 90;
  std::optional<std::string> upstream;
  std::string upstream_ca;
  std::int64_t upstream_timeout = http::UpstreamSettings{}.timeout.count();
  bool steer = false;
  BoincDbOption boinc_db;
  // The defaults of these five are higher for a gateway.
  std::optional<std::int64_t> max_body_kib;
  std::optional<int> max_connections;
  std::optional<int> max_connections_per_address;
  std::optional<std::int64_t> request_timeout;
  std::optional<int> rate_limit;
  bool limit_loopback = false;
  std::string log_level = "info";
};

void declare_serve_options(cli::Command command, ServeOptions& options);

// Each throws `InputError` for a value that makes no sense.
http::Limits limits_from(const ServeOptions& options);
/// Nothing unless the server is to be a gateway.
std::optional<gateway::GatewaySettings> gateway_from(const ServeOptions& options);
/// With a final slash, or empty when none was given.
std::string public_url_from(const ServeOptions& options);

}  // namespace hostfit::server
