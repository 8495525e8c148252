#pragma once

#include <string>
#include <vector>

#include "catalog/snapshot.hpp"
#include "decide/answer.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "store/store.hpp"

namespace hostfit::server {

class SurveyCall;

/// A chosen version that a BOINC client is sent.
struct Assignment {
  const App* app = nullptr;
  Choice choice;
  std::string trial_name;  ///< Empty for a version that offers no trial.
  std::string trial_arguments;
};

/// A line for the client's log.
struct Message {
  std::string text;
  bool is_notice = false;  ///< The volunteer can act on it, so the Manager shows it too.
};

struct WorkPlan {
  std::vector<Assignment> assignments;
  std::vector<Message> messages;  ///< When there is no work, the deciding reason first.
  KeptDecision decision;
};

/// The work that a BOINC client asks for. `request` must outlive it.
Errand errand_of(const SchedulerRequest& request);

/// What a BOINC client gets for its request. `visit` is what the store knows of it.
WorkPlan plan_work(const Project& project, const SchedulerRequest& request,
                   const ClientTerms& terms, const Visit& visit, UnixTime now, SurveyCall& survey,
                   const Experience* experience);

}  // namespace hostfit::server
