#include "decide/ranking.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace hostfit::server {
namespace {

/// This host's timing of the highest earlier version of the same platform and class.
std::optional<Flops> inherited_speed(const Question& question, const AppVersion& version,
                                     const Verdict& verdict) {
  std::pair<std::uint32_t, std::optional<Flops>> best;
  for (const TrialRecord& run : question.history().trials()) {
    const VersionKey& key = run.version;
    if (key.number < version.number && !run.is_real_job && run.outcome.measured_flops &&
        key.plan_class == version.plan_class && key.platform == version.platform &&
        key.app == version.app && run.setup == setup_of(question.host(), verdict)) {
      best = std::max(best, {key.number, run.outcome.measured_flops});
    }
  }
  return best.second;
}

/// Brings in what this host and those like it have measured. False when the version is held back.
bool apply_history(const Question& question, Contender& contender) {
  Verdict& verdict = contender.verdict;
  const AppVersion& version = *contender.version;
  const Standing own = question.history().standing(build_of(version), verdict);
  if (own.hold) return false;
  const ExpectedSpeeds alike =
      question.experience().expected_speeds(version, question.host(), verdict);
  contender.job_speed = own.job_speed ? own.job_speed : alike.real_job;
  std::optional<Flops> measured = own.trial_speed ? own.trial_speed : alike.trial;
  Flops& projected = verdict.usage.projected_flops;
  if (!measured) {
    // A new release of the fastest build would else lose to the timings of the slower ones.
    const std::optional<Flops> inherited = inherited_speed(question, version, verdict);
    if (inherited > projected) measured = inherited;
  }
  if (measured && projected > Flops{}) {
    projected =
        std::clamp(*measured, projected / max_speed_correction, projected * max_speed_correction);
  }
  return true;
}

/// The result is a true contender only if its verdict passes, and still lacks its platform's rank.
Contender judge(const Candidate& candidate, bool on_platform) {
  const Question& question = candidate.question;
  Contender contender{.version = &candidate.version};
  const Outcome bars = judge_bars(candidate, on_platform);
  if (bars == Outcome::fail) return contender;
  Verdict& verdict = contender.verdict;
  verdict = class_verdict(question, candidate.version);
  if (verdict.outcome != Outcome::pass) return contender;
  const bool has_history =
      !question.history().trials().empty() || !question.experience().speeds().empty();
  if (!client_can_run(candidate, verdict.usage) ||
      (has_history && !apply_history(question, contender))) {
    verdict = {};
  } else if (bars == Outcome::unknown) {
    verdict = {.outcome = bars};
  }
  contender.speed = verdict.usage.projected_flops;
  return contender;
}

bool beats(const Project& project, const Contender& a, const Contender& b) {
  const bool same_platform = a.platform_rank == b.platform_rank;
  if (project.prefer_primary_platform && !same_platform) return a.platform_rank < b.platform_rank;
  if (a.speed != b.speed) return a.speed > b.speed;
  const bool number_decides =
      project.dialect == Dialect::corrected && a.version->number != b.version->number;
  if (!same_platform && !number_decides) return a.platform_rank < b.platform_rank;
  // The app lists its versions by number, and then by folder name.
  return a.version < b.version;
}

bool projects_speed(const Contender& contender) { return contender.speed > Flops{}; }

/// BOINC stops at the first platform on which a version passes, even one that can never win.
bool any_pass_ends_scan(const Project& project) {
  return project.prefer_primary_platform && project.dialect == Dialect::boinc_exact;
}

void challenge(std::optional<Contender>& best, const Candidate& candidate,
               const Contender& contender) {
  const Project& project = candidate.question.project();
  if (!projects_speed(contender) && !any_pass_ends_scan(project)) return;
  if (best && !beats(project, contender, *best)) return;
  if (replacement_of(candidate) == nullptr) best = contender;
}

/// The speeds of real jobs can be compared only with each other. So the versions that have them run
/// a heat of their own, whose winner meets the rest with the best other figure of any in the heat.
class JobHeat {
 public:
  void enter(const Candidate& candidate, Contender contender) {
    if (!projects_speed(contender) || replacement_of(candidate) != nullptr) return;
    best_other_figure_ = std::max(best_other_figure_, contender.speed);
    contender.speed = *contender.job_speed;
    if (!winner_ || beats(candidate.question.project(), contender, *winner_)) winner_ = contender;
  }

  void meet(const Project& project, std::optional<Contender>& best) {
    if (!winner_) return;
    winner_->speed = best_other_figure_;
    if (!best || beats(project, *winner_, *best)) best = winner_;
  }

 private:
  std::optional<Contender> winner_;
  Flops best_other_figure_;
};

}  // namespace

Verdict class_verdict(const Question& question, const AppVersion& version) {
  if (version.rules) {
    const Verdict verdict = evaluate(*version.rules, question.facts(), question.context());
    if (verdict.outcome != Outcome::pass || !version.plan_class.empty()) return verdict;
  }
  const bool is_measured = question.host().cpu.fpops > Flops{};
  const Flops speed = is_measured ? question.facts().cpu_speed() : Flops{1e9};
  return {.outcome = Outcome::pass,
          .usage = {.avg_ncpus = 1, .projected_flops = speed, .peak_flops = speed}};
}

Verdict judge_version(const Question& question, const App& app, const AppVersion& version) {
  const Verdict verdict = judge({question, app, version}, /*on_platform=*/false).verdict;
  return verdict.outcome == Outcome::unknown && !question.leaves_doubt() ? Verdict{} : verdict;
}

std::optional<Contender> contend(const Candidate& candidate) {
  Contender contender = judge(candidate, /*on_platform=*/false);
  if (contender.verdict.outcome != Outcome::pass) return std::nullopt;
  contender.platform_rank = *platform_rank(candidate.question.host(), candidate.version.platform);
  return contender;
}

const AppVersion* replacement_of(const Candidate& candidate) {
  const Question& question = candidate.question;
  const App& app = candidate.app;
  for (std::optional<std::size_t> next = candidate.version.successor; next;) {
    const AppVersion& higher = app.versions[*next];
    // BOINC drops the lower version even for hosts that may not have the higher one.
    if (question.project().dialect == Dialect::boinc_exact) return &higher;
    if (contend({question, app, higher})) return &higher;
    next = higher.successor;
  }
  return nullptr;
}

Contest hold_contest(const Question& question, const App& app, std::string_view resource) {
  const Host& host = question.host();
  Contest contest;
  JobHeat heat;
  for (const auto& [platform, places] : app.by_platform) {
    const std::optional<std::size_t> rank = platform_rank(host, platform);
    // With no platform known nothing passes, but a version may still be unknown.
    if (!rank && !host.platforms.empty()) continue;
    for (const std::size_t place : places) {
      const Candidate candidate{question, app, app.versions[place]};
      if (resource_of(question, candidate.version) != resource) continue;
      Contender contender = judge(candidate, rank.has_value());
      if (contender.verdict.outcome == Outcome::unknown) contest.has_unknown = true;
      if (contender.verdict.outcome != Outcome::pass) continue;
      contender.platform_rank = *rank;
      contender.job_speed ? heat.enter(candidate, contender)
                          : challenge(contest.winner, candidate, contender);
    }
  }
  heat.meet(question.project(), contest.winner);
  if (contest.winner && !projects_speed(*contest.winner)) contest.winner.reset();
  return contest;
}

}  // namespace hostfit::server
