#include "decide/ranking.hpp"

#include "decide/answer.hpp"

namespace hostfit::server {
namespace {

Verdict judge(const Candidate& candidate, bool on_platform) {
  const Outcome bars = judge_bars(candidate, on_platform);
  if (bars == Outcome::fail) return {};
  const Question& question = candidate.question;
  Verdict verdict = class_verdict(question, candidate.version);
  if (verdict.outcome != Outcome::pass) return verdict;
  if (!client_can_run(candidate, verdict.usage)) return {};
  if (!question.history().trials().empty()) {
    const Standing standing = question.history().standing(build_of(candidate.version), verdict);
    if (standing.setback()) return {};
    verdict.usage.projected_flops = standing.speed(verdict.usage.projected_flops);
  }
  if (bars == Outcome::unknown) return {.outcome = bars};
  return verdict;
}

bool beats(const Project& project, const Contender& a, const Contender& b) {
  const bool same_platform = a.platform_rank == b.platform_rank;
  if (project.prefer_primary_platform && !same_platform) return a.platform_rank < b.platform_rank;
  const Flops speed = a.verdict.usage.projected_flops;
  if (speed != b.verdict.usage.projected_flops) return speed > b.verdict.usage.projected_flops;
  const bool number_decides =
      project.dialect == Dialect::corrected && a.version->number != b.version->number;
  if (!same_platform && !number_decides) return a.platform_rank < b.platform_rank;
  // The app lists its versions by number, and then by folder name.
  return a.version < b.version;
}

bool projects_speed(const Contender& contender) {
  return contender.verdict.usage.projected_flops > Flops{};
}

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
  const Verdict verdict = judge({question, app, version}, /*on_platform=*/false);
  return verdict.outcome == Outcome::unknown && !question.leaves_doubt() ? Verdict{} : verdict;
}

std::optional<Contender> contend(const Candidate& candidate) {
  const Verdict verdict = judge(candidate, /*on_platform=*/false);
  if (verdict.outcome != Outcome::pass) return std::nullopt;
  return Contender{&candidate.version, verdict,
                   *platform_rank(candidate.question.host(), candidate.version.platform)};
}

const AppVersion* replacement_of(const Candidate& candidate) {
  const auto& [question, app, version] = candidate;
  for (std::optional<std::size_t> next = version.successor; next;) {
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
  for (const auto& [platform, places] : app.by_platform) {
    const std::optional<std::size_t> rank = platform_rank(host, platform);
    // With no platform known nothing passes, but a version may still be unknown.
    if (!rank && !host.platforms.empty()) continue;
    for (const std::size_t place : places) {
      const Candidate candidate{question, app, app.versions[place]};
      if (resource_of(question, candidate.version) != resource) continue;
      const Verdict verdict = judge(candidate, rank.has_value());
      if (verdict.outcome == Outcome::unknown) contest.has_unknown = true;
      if (verdict.outcome == Outcome::pass) {
        challenge(contest.winner, candidate, {&candidate.version, verdict, *rank});
      }
    }
  }
  if (contest.winner && !projects_speed(*contest.winner)) contest.winner.reset();
  return contest;
}

}  // namespace hostfit::server
