#include <algorithm>
#include <optional>

#include "decide/outcomes.hpp"
#include "decide/terms.hpp"
#include "routes/account_key.hpp"
#include "routes/boinc/boinc_reply.hpp"
#include "routes/boinc/boinc_routes.hpp"
#include "routes/boinc/survey_call.hpp"
#include "routes/bookkeeping.hpp"

namespace hostfit::server {
namespace {

void check_account(const Call& call, const std::string& key) {
  if (key.empty()) throw InputError("the request has no account key");
  if (call.policy.registered_only && !call.store.is_registered(key)) {
    throw InputError(
        "this account key is not known here; remove the project and add it again with an email "
        "address and a password");
  }
}

}  // namespace

http::Response answer_scheduler_request(Call& call) {
  std::vector<Diagnostic> notes;
  SchedulerRequest request = read_scheduler_request(call.request.body, "request", &notes);
  if (!notes.empty()) call.summary.problem = to_string(notes.front());
  check_account(call, request.authenticator);
  hide_account_key(request);

  std::vector<ReportedOutcome> outcomes;
  outcomes.reserve(request.results.size());
  for (const ReportedResult& result : request.results) {
    outcomes.push_back({result.name, outcome_of(result)});
  }
  const Project& project = call.snapshot.project;
  const Caller caller{.account_key = request.authenticator,
                      .host_id = request.host_id,
                      .rpc_seqno = request.rpc_seqno,
                      .host_cpid = request.host_cpid,
                      .address = call.request.address,
                      .terms = with_draw(terms_of(request), project),
                      .asks_for_retry = asks_for_retry(request)};
  WorkPlan plan;
  std::optional<SurveyCall> survey;
  Visit visit = call.store.check_in(caller, request.host, outcomes, [&](const Visit& known) {
    survey.emplace(call.snapshot, request, known.survey, caller.time);
    plan = plan_work(project, request, caller.terms, known, caller.time, *survey, call.experience);
    survey->add_to(plan.decision);
    return std::move(plan.decision);
  });

  call.summary.host_id = visit.host_id;
  call.summary.recorded = std::move(visit.recorded);
  call.summary.surveys = survey->outcomes();
  call.summary.trials_sent = std::ranges::count_if(
      plan.assignments, [](const Assignment& sent) { return !sent.trial_name.empty(); });
  return http::xml_response(
      200, write_boinc_reply(call.snapshot, request, visit.host_id, plan,
                             {call.project_url, call.policy.trial_time_limit, caller.time,
                              survey->reply_xml(call.project_url), survey->next_call()}));
}

}  // namespace hostfit::server
