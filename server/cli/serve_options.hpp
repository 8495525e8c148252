#pragma once

#include <string>
#include <vector>

#include "http/limits.hpp"
#include "routes/call.hpp"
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
  std::int64_t max_body_kib = static_cast<std::int64_t>(http::Limits{}.body_bytes / 1024);
  int max_connections = http::Limits{}.connections;
  int max_connections_per_address = http::Limits{}.connections_per_address;
  std::int64_t request_timeout = http::Limits{}.timeout.count();
  int rate_limit = http::Limits{}.requests_per_minute;
  bool limit_loopback = false;
  std::string log_level = "info";
};

void declare_serve_options(cli::Command command, ServeOptions& options);

// Each throws `InputError` for a value that makes no sense.
http::Limits limits_from(const ServeOptions& options);
/// With a final slash, or empty when none was given.
std::string public_url_from(const ServeOptions& options);

}  // namespace hostfit::server
