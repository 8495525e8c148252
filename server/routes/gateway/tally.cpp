#include "routes/gateway/tally.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "catalog/project.hpp"
#include "decide/builds.hpp"
#include "routes/metrics.hpp"

namespace hostfit::server::gateway {
namespace {

/// Health is well again once BOINC has sent nothing unmarked for this long.
constexpr std::chrono::hours unmarked_memory{1};
constexpr std::size_t most_disagreeing_versions = 1000;

std::uint64_t disagreeing_jobs(const Status& status) {
  std::uint64_t jobs = 0;
  for (const auto& [version, disagreement] : status.counts.disagreements) jobs += disagreement.jobs;
  return jobs;
}

bool has_sent_unmarked_lately(const Status& status) {
  const UnixTime since = current_time() - unmarked_memory;
  return status.steers && std::ranges::any_of(status.counts.disagreements, [&](const auto& entry) {
           return entry.second.last > since;
         });
}

}  // namespace

void Tally::count_arrival() {
  const std::scoped_lock lock(mutex_);
  ++counts_.waiting;
}

void Tally::count_departure() {
  const std::scoped_lock lock(mutex_);
  --counts_.waiting;
}

void Tally::count_upstream(std::string failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure.empty()) ++counts_.upstream_failures;
  counts_.upstream_failure = std::move(failure);
}

void Tally::count_unread() {
  const std::scoped_lock lock(mutex_);
  ++counts_.unread;
}

void Tally::count_jobs(std::size_t sent, const std::map<VersionKey, std::uint64_t>& disagreeing) {
  const std::scoped_lock lock(mutex_);
  counts_.jobs_sent += sent;
  auto& known = counts_.disagreements;
  for (const auto& [version, jobs] : disagreeing) {
    if (known.size() >= most_disagreeing_versions && !known.contains(version)) continue;
    Disagreement& disagreement = known[version];
    disagreement = {disagreement.jobs + jobs, current_time()};
  }
}

Counts Tally::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

std::string_view condition_of(const Status& status) {
  if (!status.counts.upstream_failure.empty()) return "upstream_unavailable";
  if (!status.store.works) return "store_unavailable";
  if (!status.drift.empty()) return "drift";
  return has_sent_unmarked_lately(status) ? "unmarked_jobs" : "ok";
}

Json health_of(const Status& status) {
  Json health = Json::object();
  health["steering"] = status.steers;
  health["upstream_up"] = status.counts.upstream_failure.empty();
  health["store_up"] = status.store.works;
  health["drift"] = status.drift.size();
  health["unmarked_jobs"] = status.steers ? disagreeing_jobs(status) : 0;
  return health;
}

std::string metrics_of(const Status& status) {
  const Counts& counts = status.counts;
  const std::uint64_t disagreeing = disagreeing_jobs(status);
  std::string text;
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    text += single_metric("hostfit_gateway_" + std::string(name), help, static_cast<double>(value));
  };
  add("steering", "1 with --steer.", status.steers);
  add("waiting", "Requests that have not been answered yet.", counts.waiting);
  add("upstream_up", "Whether BOINC answered the last request.", counts.upstream_failure.empty());
  add("upstream_failures_total", "Requests that BOINC did not answer.", counts.upstream_failures);
  add("unread_total", "Requests and replies that were passed on unread.", counts.unread);
  add("jobs_sent_total", "Jobs that BOINC sent.", counts.jobs_sent);
  add("unmarked_jobs_total", "Jobs that BOINC sent in a class that was not marked.",
      status.steers ? disagreeing : 0);
  add("would_withhold_jobs_total", "Jobs that BOINC sent, and that --steer would have withheld.",
      status.steers ? 0 : disagreeing);
  add("drift", "Differences between BOINC's class file and the export.", status.drift.size());
  add("store_backlog", "Visits that wait for the store.", status.store.backlog);
  add("visits_dropped_total", "Visits that were passed on and never stored.", status.store.dropped);
  return text;
}

Json details_of(const Status& status) {
  Json details = health_of(status);
  details["status"] = condition_of(status);
  details["upstream"] = status.upstream;
  details["upstream_failure"] = status.counts.upstream_failure;
  details["drift"] = status.drift;
  details["jobs_sent"] = status.counts.jobs_sent;
  details["store_backlog"] = status.store.backlog;
  Json& versions = details["disagreements"] = Json::array();
  for (const auto& [version, disagreement] : status.counts.disagreements) {
    Json& entry = versions.emplace_back(Json::object());
    entry["app"] = version.app;
    entry["version"] = label_of(version);
    entry["jobs"] = disagreement.jobs;
    entry["last"] = disagreement.last.time_since_epoch().count();
  }
  return details;
}

}  // namespace hostfit::server::gateway
