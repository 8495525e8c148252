#pragma once

#include "hostfit/common/scheduler_request.hpp"
#include "protocol/messages.hpp"
#include "records/records.hpp"

// What a client's report of a trial or a job means: whose fault it was, if anyone's.
namespace hostfit::server {

/// The exit statuses of two kinds of inconclusive outcome, from either client. They are BOINC's.
inline constexpr int status_not_started = -185;  ///< For a cause on the host, such as a full disk.
inline constexpr int status_not_downloaded = -186;

/// The outcome of a job that a BOINC client reported.
TrialOutcome outcome_of(const ReportedResult& result);
/// The outcome of a trial that hostfit's own client reported.
TrialOutcome outcome_of_run(const report::TrialOutcome& ran);

/// A BOINC client has no word for this, so a volunteer asks by removing the project and adding it
/// again. The client then calls without its id.
inline bool asks_for_retry(const SchedulerRequest& request) { return request.host_id == 0; }

}  // namespace hostfit::server
