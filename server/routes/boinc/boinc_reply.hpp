#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "routes/boinc/work_plan.hpp"

namespace hostfit::server {

struct ReplySettings {
  std::string_view project_url;
  std::chrono::seconds trial_time_limit;
  UnixTime now;
};

/// The `<scheduler_reply>` to a request that was stored as host `host_id`.
std::string write_boinc_reply(const Snapshot& snapshot, const SchedulerRequest& request,
                              HostId host_id, const WorkPlan& plan, const ReplySettings& settings);

/// A reply that stores and acknowledges nothing, and has the client wait.
std::string write_boinc_refusal(std::string_view message, std::chrono::seconds delay,
                                bool project_is_down = false);

}  // namespace hostfit::server
