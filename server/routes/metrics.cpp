#include "routes/metrics.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>

#include "decide/builds.hpp"
#include "fleet/symptoms.hpp"
#include "routes/log.hpp"
#include "support/json.hpp"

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
  return single_metric("process_cpu_seconds_total", "CPU time used.",
                       static_cast<double>(std::clock()) / CLOCKS_PER_SEC) +
         single_metric("process_resident_memory_bytes", "Memory in use.",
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
}

void Metrics::count_outcomes(const Project& project, const Summary& summary) {
  const std::scoped_lock lock(mutex_);
  for (const SurveyOutcome& survey : summary.surveys) ++survey_outcomes_[outcome_name(survey)];
  for (const TrialRecord& run : summary.recorded) {
    ++(run.is_real_job ? job_outcomes_ : outcomes_)[outcome_name(run.outcome.state)];
    const AppVersion* const version = find_version(project, run.version, {});
    if (version == nullptr) continue;
    const TrialState state = run.outcome.state;
    const std::string labels = fmt::format(
        R"({},kind="{}",outcome="{}",cause="{}")", version_labels(*version),
        run.is_real_job ? "job" : "trial", outcome_name(state),
        state == TrialState::failed ? name_of(symptom_of(run.outcome).kind) : std::string_view());
    ++version_outcomes_[labels];
  }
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
  constexpr std::string_view by_version = "hostfit_version_outcomes_total";
  text += heading(by_version, "counter", "Outcomes of trials and real jobs, by version and cause.");
  for (const auto& [labels, count] : version_outcomes_) {
    text += fmt::format("{}{{{}}} {}\n", by_version, labels, count);
  }
  const auto counter = [](std::string_view name, std::string_view help, std::uint64_t count) {
    return single_metric(name, help, static_cast<double>(count));
  };
  return text + counters("hostfit_refusals_total", "Requests past a limit.", "limit", refusals_) +
         counter("hostfit_trials_sent_total", "Trials sent, or sent again.", trials_sent_) +
         counters("hostfit_trial_outcomes_total", "Outcomes stored.", "outcome", outcomes_) +
         counters("hostfit_job_outcomes_total", "Outcomes of real jobs that a gateway stored.",
                  "outcome", job_outcomes_) +
         counters("hostfit_survey_outcomes_total", "Outcomes of the survey's jobs.", "outcome",
                  survey_outcomes_) +
         counter("hostfit_store_failures_total", "Requests that the store failed.",
                 store_failures_) +
         counter("hostfit_log_lines_dropped_total", "Lines that stderr had no room for.",
                 dropped_log_lines());
}

std::string single_metric(std::string_view name, std::string_view help, double value) {
  const std::string_view type = name.ends_with("_total") ? "counter" : "gauge";
  return heading(name, type, help) + fmt::format("{} {}\n", name, value);
}

std::string version_labels(const AppVersion& version) {
  // Prometheus quotes a label's value as JSON does.
  return fmt::format(R"(app={},version="{}",platform={},plan_class={})", to_json_line(version.app),
                     version_text(version.number), to_json_line(version.platform),
                     to_json_line(version.plan_class));
}

std::string_view outcome_name(TrialState state) {
  if (state == TrialState::succeeded) return "succeeded";
  return state == TrialState::failed ? "failed" : "inconclusive";
}

std::string_view outcome_name(const SurveyOutcome& survey) {
  return outcome_name(survey.brought_report ? TrialState::succeeded : TrialState::failed);
}

}  // namespace hostfit::server
