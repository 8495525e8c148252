#include "routes/metrics.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "routes/log.hpp"

namespace hostfit::server {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

std::string counters(std::string_view name, std::string_view help, std::string_view label,
                     const std::map<std::string_view, std::uint64_t>& counts) {
  std::string text = heading(name, "counter", help);
  for (const auto& [value, count] : counts) {
    text += fmt::format("{}{{{}=\"{}\"}} {}\n", name, label, value, count);
  }
  return text;
}

std::string process_metrics() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return single_metric("process_cpu_seconds_total", "counter", "CPU time used.",
                       static_cast<double>(std::clock()) / CLOCKS_PER_SEC) +
         single_metric("process_resident_memory_bytes", "gauge", "Memory in use.",
                       resident_pages * getpagesize());
}

}  // namespace

void Metrics::count_request(std::string_view route, int status, std::chrono::duration<double> took,
                            const Summary& summary) {
  const std::scoped_lock lock(mutex_);
  ++requests_[{route, status}];
  Durations& durations = durations_[route];
  ++durations.count;
  durations.sum += took.count();
  for (std::size_t bucket = 0; bucket < bucket_seconds.size(); ++bucket) {
    if (took.count() <= bucket_seconds[bucket]) ++durations.at_most[bucket];
  }
  trials_sent_ += summary.trials_sent;
  for (const TrialRecord& trial : summary.recorded) ++outcomes_[outcome_name(trial.outcome.state)];
}

void Metrics::count_refusal(std::string_view limit) {
  const std::scoped_lock lock(mutex_);
  ++refusals_[limit];
}

void Metrics::count_store_failure() {
  const std::scoped_lock lock(mutex_);
  ++store_failures_;
}

std::string Metrics::text() const {
  std::string text = process_metrics();
  const std::scoped_lock lock(mutex_);
  text += heading("hostfit_requests_total", "counter", "Requests that a route answered.");
  for (const auto& [key, count] : requests_) {
    text += fmt::format("hostfit_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", key.first,
                        key.second, count);
  }
  constexpr std::string_view histogram = "hostfit_request_duration_seconds";
  text += heading(histogram, "histogram", "The time that a route took.");
  for (const auto& [route, durations] : durations_) {
    for (std::size_t bucket = 0; bucket < bucket_seconds.size(); ++bucket) {
      text += fmt::format("{}_bucket{{route=\"{}\",le=\"{}\"}} {}\n", histogram, route,
                          bucket_seconds[bucket], durations.at_most[bucket]);
    }
    text += fmt::format(
        "{0}_bucket{{route=\"{1}\",le=\"+Inf\"}} {2}\n{0}_sum{{route=\"{1}\"}} {3}\n"
        "{0}_count{{route=\"{1}\"}} {2}\n",
        histogram, route, durations.count, durations.sum);
  }
  const auto counter = [](std::string_view name, std::string_view help, std::uint64_t count) {
    return single_metric(name, "counter", help, static_cast<double>(count));
  };
  return text + counters("hostfit_refusals_total", "Requests past a limit.", "limit", refusals_) +
         counter("hostfit_trials_sent_total", "Trials sent, or sent again.", trials_sent_) +
         counters("hostfit_trial_outcomes_total", "Outcomes stored.", "outcome", outcomes_) +
         counter("hostfit_store_failures_total", "Requests that the store failed.",
                 store_failures_) +
         counter("hostfit_log_lines_dropped_total", "Lines that stderr had no room for.",
                 dropped_log_lines());
}

std::string single_metric(std::string_view name, std::string_view type, std::string_view help,
                          double value) {
  return heading(name, type, help) + fmt::format("{} {}\n", name, value);
}

std::string_view outcome_name(TrialState state) {
  if (state == TrialState::succeeded) return "succeeded";
  return state == TrialState::failed ? "failed" : "inconclusive";
}

}  // namespace hostfit::server
