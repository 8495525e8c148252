#include <algorithm>
#include <cstring>

#include "decide/history.hpp"
#include "decide/terms.hpp"
#include "routes/boinc/boinc_reply.hpp"
#include "routes/boinc/boinc_routes.hpp"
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

/// Every job can read the account key, and one that prints it must not get it into the store.
void blank_out(std::string& text, std::string_view key) {
  constexpr std::size_t shortest_secret = 8;
  if (key.size() < shortest_secret) return;
  // memmem takes linear time, whatever the key and the text.
  char* const end = text.data() + text.size();
  for (char* at = text.data();
       (at = static_cast<char*>(memmem(at, end - at, key.data(), key.size()))) != nullptr;) {
    at = std::fill_n(at, key.size(), '*');
  }
}

}  // namespace

http::Response answer_scheduler_request(Call& call) {
  std::vector<Diagnostic> notes;
  SchedulerRequest request = read_scheduler_request(call.request.body, "request", &notes);
  if (!notes.empty()) call.summary.problem = to_string(notes.front());
  check_account(call, request.authenticator);

  std::vector<ReportedOutcome> outcomes;
  outcomes.reserve(request.results.size());
  for (ReportedResult& result : request.results) {
    blank_out(result.stderr_out, request.authenticator);
    outcomes.push_back({result.name, outcome_of(result)});
  }
  const Project& project = call.snapshot.project;
  const Caller caller{.account_key = request.authenticator,
                      .host_id = request.host_id,
                      .rpc_seqno = request.rpc_seqno,
                      .host_cpid = request.host_cpid,
                      .address = call.request.address,
                      .terms = with_draw(terms_of(request), project)};
  WorkPlan plan;
  Visit visit = call.store.check_in(caller, request.host, outcomes, [&](const Visit& known) {
    plan = plan_work(project, request, caller.terms, known, caller.time);
    return std::move(plan.decision);
  });

  call.summary.host_id = visit.host_id;
  call.summary.recorded = std::move(visit.recorded);
  call.summary.trials_sent = std::ranges::count_if(
      plan.assignments, [](const Assignment& sent) { return !sent.trial_name.empty(); });
  return http::xml_response(
      200, write_boinc_reply(call.snapshot, request, visit.host_id, plan,
                             {call.project_url, call.policy.trial_time_limit, caller.time}));
}

}  // namespace hostfit::server
