#include "decide/rivals.hpp"

#include <algorithm>
#include <chrono>

#include "decide/ranking.hpp"

namespace hostfit::server {
namespace {

Flops projection_of(const Question& question, const AppVersion& version) {
  return class_verdict(question, version).usage.projected_flops;
}

/// A timing far below that of like hosts was probably disturbed by other work.
bool deserves_second_timing(const Question& question, const Contender& rival,
                            const Standing& standing) {
  if (standing.successful_trials != 1 || !standing.trial_speed ||
      question.circumstances().now < end_time_of(*standing.success) + std::chrono::days(1)) {
    return false;
  }
  return question.experience()
             .expected_speeds(*rival.version, question.host(), rival.verdict)
             .trial > 2 * *standing.trial_speed;
}

bool is_due_a_trial(const Question& question, const Contender& rival, const Standing& standing) {
  // A trial that proved nothing waits a day, so that it does not crowd out the version that works.
  if (standing.failures_in_a_row > 0 || standing.recent_inconclusive > 0) return false;
  return standing.success == nullptr || deserves_second_timing(question, rival, standing);
}

}  // namespace

std::optional<Choice> rival_to_try(const Question& question, const Ruling& ruling) {
  const Choice& leader = *ruling.choice;
  const TrialHistory& history = question.history();
  if (leader.version == nullptr || !history.standing(leader.build(), leader.verdict).trial_speed) {
    return std::nullopt;
  }
  // Projections may all be too low, so a rival's is held against the leader's projection too.
  const Flops least =
      std::min(leader.verdict.usage.projected_flops, projection_of(question, *leader.version)) /
      plausible_slowdown;
  std::optional<Contender> best;
  for (const AppVersion& version : ruling.app->versions) {
    if (&version == leader.version || !version.trial ||
        resource_of(question, version) != ruling.resource)
      continue;
    if (question.project().prefer_primary_platform && version.platform != leader.platform())
      continue;
    const Candidate candidate{question, *ruling.app, version};
    const std::optional<Contender> rival = contend(candidate);
    if (!rival || replacement_of(candidate) != nullptr) continue;
    const Standing standing = history.standing(build_of(version), rival->verdict);
    if (standing.pending != nullptr) return choice_of(*rival);
    // Other hosts' results can make a rival plausible, but never keep it from its trial.
    const bool is_plausible = std::max(rival->speed, projection_of(question, version)) >= least;
    if (is_plausible && is_due_a_trial(question, *rival, standing) &&
        (!best || rival->speed > best->speed))
      best = rival;
  }
  return best ? std::optional(choice_of(*best)) : std::nullopt;
}

}  // namespace hostfit::server
