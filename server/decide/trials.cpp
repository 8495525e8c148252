#include "decide/trials.hpp"

#include <algorithm>

#include "model/resources.hpp"

namespace hostfit::server {
namespace {

/// A host's own build is tried as the project's nearest version would be.
const Trial* trial_for_own(const App& app, const OwnAppVersion& own) {
  const Trial* nearest = nullptr;
  for (const AppVersion& version : app.versions) {
    if (version.deprecated || !version.trial) continue;
    if (version.plan_class == own.plan_class) return &*version.trial;
    if (nearest == nullptr) nearest = &*version.trial;
  }
  return nearest;
}

const Trial* trial_offered(const Ruling& ruling, const Errand& errand) {
  const Choice& choice = *ruling.choice;
  if (choice.own != nullptr) {
    return errand.runs_own_versions ? trial_for_own(*ruling.app, *choice.own) : nullptr;
  }
  return choice.version->trial ? &*choice.version->trial : nullptr;
}

bool is_on_host(const TrialRecord& trial, const Errand& errand) {
  return std::ranges::find(errand.jobs_on_host, trial.name) != errand.jobs_on_host.end();
}

/// What is left of the work that a client asked for.
class Appetite {
 public:
  explicit Appetite(const Errand& errand) : left_(errand.work) {}

  [[nodiscard]] bool covers(std::string_view resource) { return !left_ || find(resource); }

  /// False when the resource has all the work that it wants.
  [[nodiscard]] bool has_room(std::string_view resource) {
    const WorkRequest* const wanted = find(resource);
    return wanted == nullptr || wanted->seconds > 0 || wanted->instances > 0;
  }

  /// A client counts its seconds for each CPU or card, so a job on four CPUs fills four.
  void take_trial(std::string_view resource, const Usage& usage) {
    WorkRequest* const wanted = find(resource);
    if (wanted == nullptr) return;
    const double instances = resource == cpu_resource ? usage.avg_ncpus : usage.gpu_usage;
    wanted->seconds -= expected_trial_seconds * instances;
    wanted->instances -= instances;
  }

 private:
  WorkRequest* find(std::string_view resource) {
    if (!left_) return nullptr;
    const auto found = std::ranges::find(*left_, resource, &WorkRequest::resource);
    return found == left_->end() ? nullptr : &*found;
  }

  std::optional<std::vector<WorkRequest>> left_;
};

TrialStep step_for(const Ruling& ruling, const Standing& standing, const Errand& errand,
                   Appetite& appetite) {
  if (!ruling.is_asked_for) return TrialStep::not_asked;
  if (ruling.trial == nullptr) return TrialStep::none_offered;
  if (ruling.pending != nullptr && is_on_host(*ruling.pending, errand)) {
    return TrialStep::in_progress;
  }
  if (!appetite.has_room(ruling.resource)) return TrialStep::request_full;
  if (ruling.pending != nullptr) return TrialStep::sent_again;
  return standing.success != nullptr ? TrialStep::done : TrialStep::first_sent;
}

bool is_lost(const TrialRecord& trial, const Question& question, std::span<const App> apps,
             const Answer& answer) {
  const bool was_asked_about = apps.size() == question.project().apps.size() ||
                               std::ranges::count(apps, trial.version.app, &App::name) > 0;
  return trial.outcome.state == TrialState::pending && was_asked_about &&
         !is_on_host(trial, *question.circumstances().errand) &&
         std::ranges::count(answer.rulings, &trial, &Ruling::pending) == 0;
}

}  // namespace

void plan_trials(const Question& question, std::span<const App> apps, Answer& answer) {
  const Errand& errand = *question.circumstances().errand;
  Appetite appetite(errand);
  for (Ruling& ruling : answer.rulings) {
    ruling.is_asked_for = appetite.covers(ruling.resource);
    if (!ruling.choice) continue;
    const Verdict& verdict = ruling.choice->verdict;
    const Standing standing = question.history().standing(ruling.choice->build(), verdict);
    ruling.trial = trial_offered(ruling, errand);
    if (ruling.trial != nullptr) ruling.pending = standing.pending;
    ruling.step = step_for(ruling, standing, errand, appetite);
    if (ruling.sends_trial()) appetite.take_trial(ruling.resource, verdict.usage);
  }
  for (const TrialRecord& trial : question.history().trials()) {
    if (is_lost(trial, question, apps, answer)) answer.lost_trials.push_back(&trial);
  }
}

}  // namespace hostfit::server
