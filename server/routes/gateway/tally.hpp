#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "records/records.hpp"
#include "routes/gateway/store_desk.hpp"
#include "support/json.hpp"

// What a gateway has seen since it started, for health, metrics and the page.
namespace hostfit::server::gateway {

/// The jobs of one version that BOINC sent against hostfit's verdict.
struct Disagreement {
  std::uint64_t jobs = 0;
  UnixTime last;
};

struct Counts {
  std::uint64_t waiting = 0;
  std::uint64_t upstream_failures = 0;
  std::uint64_t unread = 0;  ///< Requests or replies that were passed on without being understood.
  std::uint64_t jobs_sent = 0;
  /// While steering these were not marked. While watching, steering would have withheld them.
  std::map<VersionKey, Disagreement> disagreements;
  std::string upstream_failure;  ///< Empty when the last request was answered.
};

struct Status {
  bool steers = false;
  std::string upstream;  ///< Its URL, without any password.
  Counts counts;
  StoreDesk::Status store;
  std::vector<std::string> drift;  ///< How BOINC's class file differs from the one that it needs.
};

/// Any number of threads may count at once.
class Tally {
 public:
  void count_arrival();
  void count_departure();
  /// An empty `failure` is an answer.
  void count_upstream(std::string failure);
  void count_unread();
  void count_jobs(std::size_t sent, const std::map<VersionKey, std::uint64_t>& disagreeing);

  [[nodiscard]] Counts counts() const;

 private:
  mutable std::mutex mutex_;
  Counts counts_;
};

/// The worst that is wrong, as the `status` of /healthz.
std::string_view condition_of(const Status& status);
/// Anyone may read these two, so they hold no address and no text of a file.
Json health_of(const Status& status);
std::string metrics_of(const Status& status);
/// All of it, for the admin.
Json details_of(const Status& status);

}  // namespace hostfit::server::gateway
