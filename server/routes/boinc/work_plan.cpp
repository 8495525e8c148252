#include "routes/boinc/work_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/resources.hpp"
#include "routes/boinc/survey_call.hpp"
#include "routes/bookkeeping.hpp"

// An answer as jobs and lines for a BOINC client's log.
namespace hostfit::server {
namespace {

constexpr std::size_t max_reasons_per_refusal = 3;
constexpr std::size_t max_idle_resources = 8;

/// An app that has no job for a resource that was asked for.
struct Idleness {
  const Ruling* ruling;
  Grounds grounds;

  /// What decides most comes first: a version that is chosen, then the nearest miss.
  [[nodiscard]] auto rank() const {
    return std::tuple(grounds.shortfall, ruling->step, !grounds.volunteer_can_act);
  }
};

std::string why_no_trial(const Ruling& ruling) {
  const std::string label = ruling.choice->label();
  if (ruling.step == TrialStep::in_progress) {
    return fmt::format("the trial of {} is still in progress on this host", label);
  }
  return fmt::format(ruling.step == TrialStep::none_offered
                         ? fmt::runtime("{} is chosen, but the project offers no trial of it")
                         : fmt::runtime("{} is chosen, and this host has had its trial"),
                     label);
}

void tell(const Idleness& idle, std::vector<Message>& messages) {
  const auto& [ruling, grounds] = idle;
  const std::string start = fmt::format("No {} work for {}: ", ruling->resource, ruling->app->name);
  if (ruling->choice) messages.push_back({start + why_no_trial(*ruling)});
  const std::size_t count = std::min(grounds.reasons.size(), max_reasons_per_refusal);
  for (std::size_t at = 0; at < count; ++at) {
    messages.push_back({start + grounds.reasons[at].message, at == 0 && grounds.volunteer_can_act});
  }
  // The Manager pops a notice up, and nobody is to be nagged about what they cannot change.
  if (!grounds.way_out.empty()) {
    messages.push_back({"Way out: " + grounds.way_out, grounds.volunteer_can_act});
  }
}

void explain_idleness(const Question& question, const Answer& answer, Bookkeeper& books,
                      std::vector<Message>& messages) {
  std::vector<Idleness> idle;
  for (const Ruling& ruling : answer.rulings) {
    const bool has_work = ruling.sends_trial() || ruling.step == TrialStep::request_full;
    if (!ruling.is_asked_for || has_work) continue;
    idle.push_back({&ruling, ruling.choice ? Grounds{} : grounds_of(question, ruling)});
  }
  std::ranges::stable_sort(idle, {}, &Idleness::rank);
  idle.resize(std::min(idle.size(), max_idle_resources));
  for (const Idleness& each : idle) {
    tell(each, messages);
    if (!each.ruling->choice) books.note_refusal(*each.ruling, each.grounds);
  }
}

void assign(const Ruling& ruling, Bookkeeper& books, WorkPlan& plan) {
  const Choice& choice = *ruling.choice;
  if (ruling.step == TrialStep::not_asked || ruling.step == TrialStep::request_full) return;
  books.note_choice(ruling);
  if (ruling.sends_trial()) {
    plan.assignments.push_back(
        {ruling.app, choice, books.send_trial(ruling), ruling.trial->command_line});
    plan.messages.push_back({fmt::format("Trying {} {}", ruling.app->name, choice.label())});
  } else if (ruling.step == TrialStep::none_offered && choice.version != nullptr) {
    plan.assignments.push_back({ruling.app, choice});
  }
}

}  // namespace

Errand errand_of(const SchedulerRequest& request) {
  std::vector<WorkRequest> work = request.work;
  if (work.empty()) work.push_back({std::string(cpu_resource), request.work_req_seconds});
  std::erase_if(work, [&](const WorkRequest& wanted) {
    return request.dont_send_work || (wanted.seconds <= 0 && wanted.instances <= 0);
  });
  return {std::move(work), request.unfinished_results, /*runs_own_versions=*/true};
}

WorkPlan plan_work(const Project& project, const SchedulerRequest& request,
                   const ClientTerms& terms, const Visit& visit, UnixTime now, SurveyCall& survey,
                   const Experience* experience) {
  Circumstances circumstances =
      stored_circumstances(visit.host_id, terms, visit.trials, now, experience);
  circumstances.errand = errand_of(request);
  const Question question(project, survey.host(), std::move(circumstances));
  Answer answer = decide(question);
  std::erase_if(answer.rulings,
                [&](const Ruling& ruling) { return survey.holds(question, ruling); });
  Bookkeeper books(question, answer);
  WorkPlan plan;
  for (const Ruling& ruling : answer.rulings) {
    if (ruling.choice) assign(ruling, books, plan);
  }
  // Whoever brings their own apps needs to hear which are missing, even while others run.
  if (std::ranges::none_of(answer.rulings, &Ruling::sends_trial) || is_anonymous(request.host)) {
    explain_idleness(question, answer, books, plan.messages);
  }
  if (project.apps.empty() && !question.circumstances().errand->work->empty()) {
    plan.messages.push_back({"No work: the project has no apps yet"});
  }
  plan.decision = std::move(books).entries();
  return plan;
}

}  // namespace hostfit::server
