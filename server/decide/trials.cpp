#include "decide/trials.hpp"

#include <algorithm>

#include "decide/rivals.hpp"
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
  const bool is_due = standing.success == nullptr || ruling.leader != nullptr;
  return is_due ? TrialStep::first_sent : TrialStep::done;
}

/// The ruling, with the trial of its choice and what becomes of that.
Ruling with_trial(Ruling ruling, const Question& question, Appetite& appetite) {
  const Errand& errand = *question.circumstances().errand;
  const Choice& choice = *ruling.choice;
  const Standing standing = question.history().standing(choice.build(), choice.verdict);
  ruling.trial = trial_offered(ruling, errand);
  ruling.pending = ruling.trial != nullptr ? standing.pending : nullptr;
  ruling.step = step_for(ruling, standing, errand, appetite);
  return ruling;
}

/// A rival takes the place of the best version only while its own trial is sent or under way.
void plan_trial(Ruling& ruling, const Question& question, Appetite& appetite) {
  ruling = with_trial(ruling, question, appetite);
  if (const std::optional<Choice> rival = rival_to_try(question, ruling)) {
    Ruling other = ruling;
    other.leader = ruling.choice->version;
    other.choice = rival;
    other = with_trial(other, question, appetite);
    if (other.sends_trial() || other.pending != nullptr) ruling = other;
  }
  if (ruling.sends_trial()) appetite.take_trial(ruling.resource, ruling.choice->verdict.usage);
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
  Appetite appetite(*question.circumstances().errand);
  for (Ruling& ruling : answer.rulings) {
    ruling.is_asked_for = appetite.covers(ruling.resource);
    if (ruling.choice) plan_trial(ruling, question, appetite);
  }
  for (const TrialRecord& trial : question.history().trials()) {
    if (is_lost(trial, question, apps, answer)) answer.lost_trials.push_back(&trial);
  }
}

}  // namespace hostfit::server
