#include "decide/grounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "decide/own_versions.hpp"
#include "decide/ranking.hpp"
#include "decide/rollout.hpp"
#include "decide/setbacks.hpp"
#include "engine/internals.hpp"
#include "model/platforms.hpp"
#include "model/resources.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// How far a version is from being sent, the nearest first.
enum class Distance { outranked, set_back, refused, retired, other_platform };

struct Loss {
  const AppVersion* version;
  Distance distance;
  std::vector<Reason> reasons;
};

/// Only for a version that nothing else refuses.
Hold hold_on(const Question& question, const AppVersion& version) {
  const Verdict verdict = class_verdict(question, version);
  return question.history().standing(build_of(version), verdict).hold.value();
}

std::vector<Reason> why_refused(const Candidate& candidate) {
  const Question& question = candidate.question;
  const AppVersion& version = candidate.version;
  std::vector<Reason> found;
  for (const Bar& bar : bars()) {
    const Outcome outcome = bar.judge(candidate);
    if (outcome != Outcome::pass) found.push_back({std::string(bar.tag), bar.message(candidate)});
    if (outcome == Outcome::fail && bar.tag == platform_tag) return found;
  }
  const Verdict verdict = class_verdict(question, version);
  if (verdict.outcome != Outcome::pass) {
    std::ranges::move(reasons(*version.rules, question.facts(), question.context()),
                      std::back_inserter(found));
  } else if (!client_can_run(candidate, verdict.usage)) {
    found.push_back({"client_cap_plan_class",
                     "the BOINC client is too old to run anything but one-CPU versions"});
  }
  return found;
}

Reason why_outranked(const Question& question, const Ruling& ruling, const Contender& loser) {
  if (!(loser.speed > Flops{})) return {"projected_flops", "its class projects no speed"};
  if (!ruling.choice) {
    return {"prefer_primary_platform",
            "BOINC stops at an earlier platform, whose version passes but projects no speed"};
  }
  const Choice& winner = *ruling.choice;
  if (ruling.leader != nullptr) {
    return {"rival_on_trial",
            fmt::format("{}{} is being tried, to compare their speeds",
                        ruling.leader == loser.version ? "it is the fastest so far, but " : "",
                        winner.label())};
  }
  if (question.project().prefer_primary_platform &&
      platform_rank(question.host(), winner.platform()) < loser.platform_rank) {
    return {"prefer_primary_platform",
            "the project prefers the host's platform " + winner.platform()};
  }
  const std::optional<Flops> winners_jobs =
      loser.job_speed ? contend({question, *ruling.app, *winner.version})->job_speed : std::nullopt;
  const Flops speed = winners_jobs ? *loser.job_speed : loser.speed;
  const Flops best = winners_jobs.value_or(winner.ranked_speed);
  if (speed < best) {
    return {"slower",
            fmt::format("it is slower{}: {} against {}", winners_jobs ? " on real jobs" : "",
                        to_string(speed), to_string(best))};
  }
  return {"tie", "it is as fast, and the tie goes to " + winner.label()};
}

Loss loss_of(const Question& question, const Ruling& ruling, const AppVersion& version) {
  const App& app = *ruling.app;
  const Candidate candidate{question, app, version};
  if (!platform_rank(question.host(), version.platform)) {
    return {&version, Distance::other_platform, why_refused(candidate)};
  }
  if (const AppVersion* higher = replacement_of(candidate)) {
    const std::string message = fmt::format("version {} replaces it", version_text(higher->number));
    return {&version, Distance::retired, {{"superseded", message}}};
  }
  if (const std::optional<Contender> contender = contend(candidate)) {
    return {&version, Distance::outranked, {why_outranked(question, ruling, *contender)}};
  }
  std::vector<Reason> refusals = why_refused(candidate);
  if (refusals.empty()) {
    return {&version, Distance::set_back, {reason_for(hold_on(question, version))}};
  }
  return {&version, is_retired(app, version) ? Distance::retired : Distance::refused,
          std::move(refusals)};
}

std::vector<Loss> losses_of(const Question& question, const Ruling& ruling) {
  const AppVersion* const chosen = ruling.choice ? ruling.choice->version : nullptr;
  std::vector<Loss> losses;
  for (const AppVersion& version : ruling.app->versions) {
    if (resource_of(question, version) != ruling.resource || &version == chosen) continue;
    losses.push_back(loss_of(question, ruling, version));
  }
  std::ranges::stable_sort(
      losses, {}, [](const Loss& loss) { return std::pair(loss.distance, loss.reasons.size()); });
  return losses;
}

/// What would get the host this version, when one change is enough.
WayOut way_out_of(const Question& question, const App& app, const Loss& loss) {
  const Candidate candidate{question, app, *loss.version};
  if (const Bar* const bar = first_bar_against(candidate)) {
    return loss.reasons.size() > 1 ? WayOut{} : way_past(*bar, candidate);
  }
  if (!question.host().client.knows_plan_classes) return {};
  return {way_out(*loss.version->rules, question.facts(), question.context()), true};
}

/// Names the hardware that the nearest version takes, among those that only their class refuses.
std::string hardware_needed(const Question& question, const App& app,
                            const std::vector<Loss>& losses) {
  for (const Loss& loss : losses) {
    const AppVersion& version = *loss.version;
    if (!version.rules || judge_bars({question, app, version}, false) != Outcome::pass) continue;
    std::string hardware = hardware_way_out(*version.rules, question.facts(), question.context());
    if (!hardware.empty()) return hardware;
  }
  return {};
}

std::string labelled(const Loss& loss, const Reason& reason) {
  return fmt::format("{}: {}", label_of(*loss.version), reason.message);
}

void find_way_out(const Question& question, const App& app, const std::vector<Loss>& losses,
                  Grounds& grounds) {
  // A version that fits this machine says more than what its rivals would want changed.
  if (losses.front().distance == Distance::set_back) {
    const Hold hold = hold_on(question, *losses.front().version);
    grounds.way_out = way_out_of(hold, question.host());
    grounds.volunteer_can_act = hold.setback == Setback::cannot_start;
    return;
  }
  for (const Loss& loss : losses) {
    if (loss.distance != Distance::refused) continue;
    WayOut way = way_out_of(question, app, loss);
    if (way.text.empty()) continue;
    grounds.way_out = std::move(way.text);
    grounds.volunteer_can_act = way.urges_volunteer;
    if (&loss != &losses.front()) grounds.mendable_reason = labelled(loss, loss.reasons.front());
    return;
  }
  grounds.way_out = hardware_needed(question, app, losses);
  if (grounds.way_out.empty() && losses.front().distance == Distance::retired) {
    grounds.way_out = "wait for the project to publish a new version";
  }
}

void blame_platform(const Host& host, const Ruling& ruling, const std::vector<Loss>& losses,
                    Grounds& grounds) {
  std::set<std::string_view> offered;
  for (const Loss& loss : losses) {
    if (!loss.version->deprecated) offered.insert(loss.version->platform);
  }
  const std::string own = host.platforms.empty()
                              ? "the host's platform is unknown"
                              : fmt::format("the host runs {}", fmt::join(host.platforms, ", "));
  grounds.shortfall = Shortfall::other_platform;
  grounds.reasons.push_back(
      {std::string(platform_tag),
       fmt::format("{}, and {} has {} versions only for {}", own, ruling.app->name, ruling.resource,
                   fmt::join(offered, ", "))});
  if (host.platforms.empty()) {
    grounds.way_out = "name the host's platform";
    return;
  }
  // Our own client has already looked which platforms the machine can start.
  const auto within_reach = std::ranges::find_if(losses, [&](const Loss& loss) {
    const AppVersion& version = *loss.version;
    return !traits_of(host.source).is_own_client && !version.deprecated && version.fault.empty() &&
           might_also_run(host, version.platform);
  });
  grounds.volunteer_can_act = within_reach != losses.end();
  grounds.way_out =
      grounds.volunteer_can_act
          ? fmt::format(
                "if this machine can run programs for {0}, add "
                "<alt_platform>{0}</alt_platform> to the options in the BOINC client's "
                "cc_config.xml",
                within_reach->version->platform)
          : "ask the project for a build for " + host.platforms.front();
}

/// The kinds of GPU that the app's versions for this platform need, unless the host has one.
std::set<std::string_view> missing_gpus(const Question& question, const App& app) {
  const std::span<const std::string_view> present = question.resources();
  std::set<std::string_view> needed;
  for (const AppVersion& version : app.versions) {
    if (version.deprecated || !platform_rank(question.host(), version.platform)) continue;
    const std::string_view resource = resource_of(question, version);
    if (std::ranges::count(present, resource) > 0) return {};
    needed.insert(resource);
  }
  return needed;
}

void blame_resource(const Question& question, const Ruling& ruling, Grounds& grounds) {
  const App& app = *ruling.app;
  const std::string lack = fmt::format("{} has no version for {}", app.name, ruling.resource);
  // Every host has a CPU, so that is where a missing GPU is named, once.
  const std::set<std::string_view> gpus =
      ruling.resource == cpu_resource ? missing_gpus(question, app) : std::set<std::string_view>{};
  if (gpus.empty()) {
    grounds.shortfall = Shortfall::no_version;
    grounds.reasons.push_back({"no_version", lack});
    return;
  }
  grounds.reasons.push_back(
      {"gpu_type", fmt::format("{}; it needs a GPU of type {}, and the host reports none", lack,
                               fmt::join(gpus, " or "))});
  grounds.way_out =
      "if this machine has such a GPU, install its driver; `hostfit doctor` shows what is missing";
  grounds.volunteer_can_act = true;
}

/// Whether the host lacks a version only because the admin has yet to publish one.
bool blame_publishing(const Question& question, const Ruling& ruling, Grounds& grounds) {
  const std::vector<AppVersion>& waiting = ruling.app->waiting;
  const auto coming = std::ranges::find_if(waiting, [&](const AppVersion& version) {
    return platform_rank(question.host(), version.platform) &&
           resource_of(question, version) == ruling.resource;
  });
  if (coming == waiting.end()) return false;
  grounds.reasons.push_back(
      {"not_published", label_of(*coming) + ": the project has not published it yet"});
  grounds.way_out = "wait for the project to publish it";
  return true;
}

void explain_refusal(const Question& question, const Ruling& ruling,
                     const std::vector<Loss>& losses, Grounds& grounds) {
  grounds.shortfall = Shortfall::refused;
  const bool has_live_version = !losses.empty() && losses.front().distance < Distance::retired;
  if (!has_live_version && blame_publishing(question, ruling, grounds)) return;
  const auto is_beside_the_point = [](const Loss& loss) {
    return loss.distance == Distance::other_platform && loss.version->deprecated;
  };
  if (std::ranges::all_of(losses, is_beside_the_point)) {
    blame_resource(question, ruling, grounds);
    return;
  }
  const Distance nearest = losses.front().distance;
  if (nearest == Distance::other_platform) {
    blame_platform(question.host(), ruling, losses, grounds);
    return;
  }
  for (const Loss& loss : losses) {
    if (loss.distance > std::max(nearest, Distance::refused)) break;
    for (const Reason& reason : loss.reasons) {
      grounds.reasons.push_back({reason.tag, labelled(loss, reason)});
    }
  }
  find_way_out(question, *ruling.app, losses, grounds);
}

}  // namespace

Reason deciding_refusal(const Candidate& candidate) {
  std::vector<Reason> refusals = why_refused(candidate);
  if (!refusals.empty()) return std::move(refusals.front());
  return reason_for(hold_on(candidate.question, candidate.version));
}

Grounds grounds_of(const Question& question, const Ruling& ruling) {
  if (is_anonymous(question.host())) return grounds_of_own(question, ruling);
  std::vector<Loss> losses = losses_of(question, ruling);
  Grounds grounds;
  if (!ruling.choice) {
    explain_refusal(question, ruling, losses, grounds);
  } else if (const auto& rules = ruling.choice->version->rules) {
    grounds.devices = passing_devices(*rules, question.facts(), question.context());
  }
  for (Loss& loss : losses) {
    const AppVersion& version = *loss.version;
    grounds.losers.push_back({version.number, version.platform, version.plan_class,
                              std::move(loss.reasons),
                              judge_version(question, *ruling.app, version).outcome});
  }
  return grounds;
}

}  // namespace hostfit::server
