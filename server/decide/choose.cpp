#include "decide/own_versions.hpp"
#include "decide/ranking.hpp"

namespace hostfit::server {
namespace {

/// BOINC reports this guess in place of the figure that ranked the version.
Flops boinc_estimate(const Host& host, const Usage& usage) {
  constexpr double cpus_per_gpu = 10;
  return host.cpu.fpops.value_or(Flops{}) * (usage.avg_ncpus + (cpus_per_gpu * usage.gpu_usage));
}

Verdict judge(const Candidate& candidate, bool on_platform) {
  const Outcome bars = judge_bars(candidate, on_platform);
  Verdict verdict =
      bars == Outcome::fail ? Verdict{} : class_verdict(candidate.query, candidate.version);
  if (verdict.outcome == Outcome::pass) {
    const Outcome outcome = client_can_run(candidate, verdict.usage) ? bars : Outcome::fail;
    if (outcome != Outcome::pass) verdict = {.outcome = outcome};
  }
  return verdict;
}

Contender with_experience(const Candidate& candidate, const Verdict& verdict, std::size_t rank) {
  Contender contender{&candidate.version, verdict, rank, false};
  if (!candidate.query.experience) return contender;
  const Experience experience = candidate.query.experience(candidate.version, verdict);
  contender.keeps_failing = experience.keeps_failing;
  if (experience.measured_flops)
    contender.verdict.usage.projected_flops = *experience.measured_flops;
  return contender;
}

bool beats(const Project& project, const Contender& a, const Contender& b) {
  const bool same_platform = a.platform_rank == b.platform_rank;
  if (project.prefer_primary_platform && !same_platform) return a.platform_rank < b.platform_rank;
  const Flops speed = a.verdict.usage.projected_flops;
  if (speed != b.verdict.usage.projected_flops) return speed > b.verdict.usage.projected_flops;
  if (project.dialect == Dialect::boinc_exact && !same_platform)
    return a.platform_rank < b.platform_rank;
  // The app's list is in the order that breaks ties.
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
  const Project& project = candidate.query.project;
  if (contender.keeps_failing || !(projects_speed(contender) || any_pass_ends_scan(project)))
    return;
  if (best && !beats(project, contender, *best)) return;
  if (replacement_of(candidate) == nullptr) best = contender;
}

}  // namespace

Verdict class_verdict(const Query& query, const AppVersion& version) {
  if (version.rules) return evaluate(*version.rules, query.facts, query.context);
  const Flops speed = query.facts.host().cpu.fpops > Flops{} ? query.facts.cpu_speed() : Flops{1e9};
  return {.outcome = Outcome::pass,
          .usage = {.avg_ncpus = 1, .projected_flops = speed, .peak_flops = speed}};
}

Verdict judge_version(const Query& query, const App& app, const AppVersion& version) {
  return judge({query, app, version}, /*on_platform=*/false);
}

std::optional<Contender> contend(const Candidate& candidate) {
  const Verdict verdict = judge(candidate, /*on_platform=*/false);
  if (verdict.outcome != Outcome::pass) return std::nullopt;
  const Host& host = candidate.query.facts.host();
  return with_experience(candidate, verdict, *platform_rank(host, candidate.version.platform));
}

const AppVersion* replacement_of(const Candidate& candidate) {
  const auto& [query, app, version] = candidate;
  for (std::optional<std::size_t> next = version.successor; next;) {
    const AppVersion& higher = app.versions[*next];
    // BOINC drops the lower version even for hosts that may not have the higher one.
    if (query.project.dialect == Dialect::boinc_exact) return &higher;
    const std::optional<Contender> rival = contend({query, app, higher});
    if (rival && !rival->keeps_failing) return &higher;
    next = higher.successor;
  }
  return nullptr;
}

std::optional<Contender> best_contender(const Query& query, const App& app,
                                        std::string_view resource, bool* undecided) {
  const Host& host = query.facts.host();
  std::optional<Contender> best;
  for (const auto& [platform, places] : app.by_platform) {
    const std::optional<std::size_t> rank = platform_rank(host, platform);
    // With no platform known nothing passes, but a version may still be undecided.
    if (!rank && !host.platforms.empty()) continue;
    for (const std::size_t place : places) {
      const Candidate candidate{query, app, app.versions[place]};
      if (resource_of(query, candidate.version) != resource) continue;
      const Verdict verdict = judge(candidate, rank.has_value());
      if (verdict.outcome == Outcome::unknown && undecided != nullptr) *undecided = true;
      if (verdict.outcome == Outcome::pass)
        challenge(best, candidate, with_experience(candidate, verdict, *rank));
    }
  }
  if (best && !projects_speed(*best)) best.reset();
  return best;
}

std::optional<Choice> choose(const Query& query, const App& app, std::string_view resource,
                             bool* undecided) {
  const Host& host = query.facts.host();
  if (is_anonymous(host)) return choose_own(query, app, resource);
  const std::optional<Contender> best = best_contender(query, app, resource, undecided);
  if (!best) return std::nullopt;
  Choice choice{.version = best->version, .verdict = best->verdict};
  if (query.project.dialect == Dialect::boinc_exact) {
    choice.verdict.usage.projected_flops = boinc_estimate(host, choice.verdict.usage);
  }
  return choice;
}

std::string Choice::command_line() const {
  if (version == nullptr || !version->rules) return {};
  return hostfit::command_line(*version->rules, verdict);
}

}  // namespace hostfit::server
