#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "routes/boinc/work_plan.hpp"
#include "survey/step.hpp"

namespace hostfit::server {

struct ReplySettings {
  std::string_view project_url;
  std::chrono::seconds trial_time_limit;
  UnixTime now;
  std::string more;  ///< Further elements of the reply.
  /// When the client should call again, even if it wants nothing.
  std::optional<std::chrono::seconds> next_call;
};

/// A `<message>`, shortened to what a client shows.
std::string message_element(const Message& message);
bool is_shown_whole(const Message& message);

/// The elements of a reply that give the client a step's survey jobs, with their files.
std::string write_survey_jobs(const Snapshot& snapshot, const SchedulerRequest& request,
                              const SurveyStep& step, const ReplySettings& settings);

/// The `<scheduler_reply>` to a request that was stored as host `host_id`.
std::string write_boinc_reply(const Snapshot& snapshot, const SchedulerRequest& request,
                              HostId host_id, const WorkPlan& plan, const ReplySettings& settings);

/// A reply that stores and acknowledges nothing, and has the client wait.
std::string write_boinc_refusal(std::string_view message, std::chrono::seconds delay,
                                bool project_is_down = false);

}  // namespace hostfit::server
