#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "catalog/snapshot.hpp"
#include "decide/experience.hpp"
#include "http/message.hpp"
#include "store/store.hpp"
#include "survey/step.hpp"

namespace hostfit::server {

/// The admin's choices on how hosts are treated.
struct Policy {
  std::chrono::seconds trial_time_limit{300};
  /// BOINC clients must use a key that account look-up gave out.
  bool registered_only = false;
};

/// What came of a request, for the log and the metrics. It never holds a key.
struct Summary {
  HostId host_id = 0;
  std::size_t trials_sent = 0;
  std::vector<TrialRecord> recorded;
  std::vector<SurveyOutcome> surveys;
  std::string problem;
  // Of a request that was passed on to BOINC.
  BoincHostId boinc_host_id = 0;
  std::size_t jobs_sent = 0;
};

/// One request, with all that a route needs to answer it.
struct Call {
  const http::Request& request;
  const Snapshot& snapshot;
  Store& store;
  const Policy& policy;
  std::string project_url;  ///< Absolute, and ends with a slash.
  Summary summary;
  const Experience* experience = nullptr;  ///< Halts and learned speeds, for the `Question`.
};

}  // namespace hostfit::server
