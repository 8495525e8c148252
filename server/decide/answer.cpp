#include "decide/answer.hpp"

#include <algorithm>

#include "decide/own_versions.hpp"
#include "decide/ranking.hpp"
#include "decide/trials.hpp"

namespace hostfit::server {
namespace {

/// BOINC reports this guess in place of the figure that ranked the version.
Flops boinc_estimate(const Host& host, const Usage& usage) {
  constexpr double cpus_per_gpu = 10;
  return host.cpu.fpops.value_or(Flops{}) * (usage.avg_ncpus + (cpus_per_gpu * usage.gpu_usage));
}

void choose(const Question& question, Ruling& ruling) {
  if (is_anonymous(question.host())) {
    ruling.choice = choose_own(question, *ruling.app, ruling.resource);
    return;
  }
  const Contest contest = hold_contest(question, *ruling.app, ruling.resource);
  ruling.undecided = contest.has_unknown && question.leaves_doubt();
  if (!contest.winner) return;
  ruling.choice = choice_of(*contest.winner);
  if (question.project().dialect == Dialect::boinc_exact) {
    Usage& usage = ruling.choice->verdict.usage;
    usage.projected_flops = boinc_estimate(question.host(), usage);
  }
}

}  // namespace

Answer decide(const Question& question, std::span<const App> apps) {
  Answer answer;
  answer.rulings.reserve(apps.size() * question.resources().size());
  for (const App& app : apps) {
    for (const std::string_view resource : question.resources()) {
      choose(question, answer.rulings.emplace_back(Ruling{&app, resource}));
    }
  }
  if (question.circumstances().errand) plan_trials(question, apps, answer);
  return answer;
}

std::span<const App> apps_named(const Project& project, std::string_view name) {
  if (name.empty()) return project.apps;
  return {&find_app(project, name), 1};
}

std::string Choice::command_line() const {
  if (version == nullptr || !version->rules) return {};
  return hostfit::command_line(*version->rules, verdict);
}

}  // namespace hostfit::server
