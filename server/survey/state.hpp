#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/host.hpp"

// What the store keeps of a host's survey. Times are in seconds since 1970.
namespace hostfit::server {

/// The share of a survey that proves one resource.
struct SurveyPart {
  std::string resource;
  std::vector<std::string> jobs;  ///< Sent, and not yet reported.
  std::int64_t sent = 0;
  std::uint32_t attempts = 0;
  /// When jobs are next to be sent. Empty while some are out, and once nothing is left to learn.
  std::optional<std::int64_t> due;
  /// Until then, versions that this part might refuse wait for it.
  std::int64_t holds_until = 0;
  bool is_complete = false;  ///< Every device that it can test was tested.
  bool timed_out = false;    ///< In its last report, a proof ran out of time.

  bool operator==(const SurveyPart&) const = default;
};

struct SurveyState {
  std::string setup;        ///< The `setup_digest` for which the parts and the facts hold.
  std::string cpu_drivers;  ///< The `cpu_drivers_digest` of the last request.
  std::vector<SurveyPart> parts;
  std::optional<Host> facts;

  // As they were when jobs were last sent.
  std::vector<std::string> libraries;
  std::string system;
  double client_start_time = 0;
  std::uint32_t version = 0;

  std::uint32_t jobs_sent = 0;
  std::int64_t day = 0;
  std::uint32_t rounds = 0;  ///< How often the survey was begun or reopened on that day.

  std::vector<std::string> told;  ///< Digests of the last few findings that the volunteer was told.
  std::string told_after;         ///< The job whose report brought the latest of them.

  bool operator==(const SurveyState&) const = default;
};

/// A text that is empty or damaged gives a host that was never surveyed.
SurveyState read_survey_state(std::string_view text);
std::string write_survey_state(const SurveyState& state);

}  // namespace hostfit::server
