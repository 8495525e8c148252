#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "routes/call.hpp"

namespace hostfit::server {

/// Counts what the server does. Names of routes and limits must outlive it; literals do.
class Metrics {
 public:
  void count_request(std::string_view route, int status, std::chrono::duration<double> took,
                     const Summary& summary);
  /// Only the project's own versions get series of their own, since a host may name any other.
  void count_outcomes(const Project& project, const Summary& summary);
  void count_refusal(std::string_view limit);
  void count_store_failure();

  /// In Prometheus's text format.
  [[nodiscard]] std::string text() const;

 private:
  static constexpr std::array bucket_seconds{0.00025, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0};

  struct Durations {
    std::array<std::uint64_t, bucket_seconds.size()> at_most{};
    std::uint64_t count = 0;
    double sum = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, int>, std::uint64_t> requests_;
  std::map<std::string_view, Durations> durations_;
  std::map<std::string_view, std::uint64_t> refusals_;
  std::map<std::string_view, std::uint64_t> outcomes_;
  std::map<std::string_view, std::uint64_t> job_outcomes_;
  std::map<std::string_view, std::uint64_t> survey_outcomes_;
  std::map<std::string, std::uint64_t> version_outcomes_;  ///< By their labels.
  std::uint64_t trials_sent_ = 0;
  std::uint64_t store_failures_ = 0;
};

/// A metric with one sample: a counter if its name ends with "_total", and else a gauge.
std::string single_metric(std::string_view name, std::string_view help, double value);

/// The labels that name a version.
std::string version_labels(const AppVersion& version);

/// "succeeded", "failed" or "inconclusive".
std::string_view outcome_name(TrialState state);
std::string_view outcome_name(const SurveyOutcome& survey);

}  // namespace hostfit::server
