#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/snapshot.hpp"
#include "decide/answer.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "survey/state.hpp"

// What one request does to a host's survey: which reports it brings, and which jobs it is sent.
namespace hostfit::server {

/// How long a version waits for a survey that might refuse it.
inline constexpr std::chrono::minutes longest_survey_wait{10};
/// How long a client has to report a survey's job. A short time would make it put other jobs aside.
inline constexpr std::chrono::days survey_deadline{7};

bool is_survey_job(std::string_view name);

struct SurveyJob {
  std::string name;
  std::string resource;
};

/// A survey's job that its host has reported.
struct SurveyOutcome {
  std::string resource;
  int exit_status = 0;
  bool brought_report = false;
};

/// Whether the account's preferences keep the project off a resource.
using ResourceIsOff = std::function<bool(std::string_view resource)>;

struct SurveyStep {
  SurveyState state;  ///< After the request.
  std::vector<SurveyOutcome> outcomes;
  std::vector<SurveyJob> jobs;
  const AppVersion* version = nullptr;  ///< That of the jobs,
  std::string arguments;                ///< and their command line.
  std::optional<HostFinding> finding;   ///< To tell the volunteer now.
};

/// For a project that has a survey, and a host that does not bring its own apps.
SurveyStep step_survey(const Snapshot& snapshot, const SchedulerRequest& request, SurveyState state,
                       UnixTime now, const ResourceIsOff& is_off = {});

/// For how long the ruling must wait for jobs that are out, because their reports may change it.
std::optional<std::chrono::seconds> wait_for_survey(const SurveyState& state,
                                                    const Question& question, const Ruling& ruling);

}  // namespace hostfit::server
