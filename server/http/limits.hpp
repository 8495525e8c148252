#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "http/address.hpp"

namespace hostfit::server::http {

using Clock = std::chrono::steady_clock;

struct Limits {
  std::size_t body_bytes = std::size_t{4} << 20U;
  /// Large bodies share the room of this many of the largest.
  std::size_t pooled_bodies = 8;
  std::int64_t slowest_upload_bytes_per_second = 8192;
  /// What each connection holds for as long as it is open. A request's head must fit in it.
  std::size_t connection_bytes = std::size_t{32} << 10U;
  int connections = 1000;
  int connections_per_address = 64;
  /// For a request's head, and again for its body, which earns more time as it arrives.
  std::chrono::seconds timeout{15};
  std::chrono::milliseconds deadline_check_interval{200};
  std::chrono::milliseconds wait_for_thread{10'000};
  /// How long requests in progress have to end, once the server is told to stop.
  std::chrono::milliseconds shutdown_grace{5'000};
  int requests_per_minute = 300;  ///< For each client address; 0 is no limit.
  bool exempt_loopback = true;    ///< From the two limits that go by address.
  std::vector<Network> trusted_proxies;
  int host_threads = 8;  ///< How many requests from hosts are worked on at once.
  /// How many waiting requests from hosts a thread takes, and answers together.
  std::size_t host_batch = 1;
  /// Paths below it cost nothing of the rate, since one page load fetches many of them.
  std::string unmetered_folder;
};

/// A request that was turned away before any route saw it.
struct Refusal {
  std::string_view limit;  ///< Its name in logs and metrics.
  int status = 0;
  std::string message;
  std::chrono::seconds retry_after{0};  ///< 0 when trying again would not help.
};

}  // namespace hostfit::server::http
