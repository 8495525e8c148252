#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "routes/boinc/work_plan.hpp"
#include "survey/step.hpp"

namespace hostfit::server {

/// The survey's share of one request of a BOINC client, for our scheduler and the gateway alike.
/// It does nothing for a project without a survey. All that it is given must outlive it.
class SurveyCall {
 public:
  /// `stored_text` is what the store keeps for the host; empty for a new one.
  SurveyCall(const Snapshot& snapshot, const SchedulerRequest& request,
             std::string_view stored_text, UnixTime now, const ResourceIsOff& is_off = {});

  /// The request's host, with what its survey found.
  [[nodiscard]] const Host& host() const { return surveyed_ ? *surveyed_ : request_.host; }
  /// Whether the ruling must be neither acted on nor told, until the survey's jobs are back.
  bool holds(const Question& question, const Ruling& ruling);
  /// Sets the decision's host and survey text, where they change.
  void add_to(KeptDecision& decision) const;

  [[nodiscard]] const std::vector<SurveyOutcome>& outcomes() const { return step_.outcomes; }
  /// Acknowledgements of the survey's reported jobs.
  [[nodiscard]] std::string acknowledgements() const;
  /// The new jobs with their files, and the lines for the client's log.
  [[nodiscard]] std::string reply_xml(std::string_view project_url) const;
  /// Once a ruling was held: when the client should call again, even if it has nothing to report.
  [[nodiscard]] std::optional<std::chrono::seconds> next_call() const { return wait_; }

 private:
  [[nodiscard]] std::vector<Message> messages() const;

  const Snapshot& snapshot_;
  const SchedulerRequest& request_;
  UnixTime now_;
  SurveyStep step_;
  bool has_changed_ = false;
  std::optional<Host> surveyed_;
  std::optional<std::chrono::seconds> wait_;
};

}  // namespace hostfit::server
