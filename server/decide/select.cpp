#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "decide/own_versions.hpp"
#include "decide/ranking.hpp"
#include "engine/internals.hpp"
#include "support/text.hpp"

// A choice in words: why each other version lost, and what would help a host that got none.
namespace hostfit::server {
namespace {

/// How far a version is from being sent, the nearest first.
enum class Distance { outranked, refused, retired, other_platform };

struct Loss {
  const AppVersion* version;
  Distance distance;
  std::vector<Reason> reasons;
};

std::vector<Reason> why_refused(const Candidate& candidate) {
  const auto& [query, app, version] = candidate;
  std::vector<Reason> found;
  for (const Bar& bar : bars()) {
    const Outcome outcome = bar.judge(candidate);
    if (outcome != Outcome::pass) found.push_back({std::string(bar.tag), bar.message(candidate)});
    if (outcome == Outcome::fail && bar.tag == platform_tag) return found;
  }
  const Verdict verdict = class_verdict(query, version);
  if (verdict.outcome != Outcome::pass) {
    std::ranges::move(reasons(*version.rules, query.facts, query.context),
                      std::back_inserter(found));
  } else if (!client_can_run(candidate, verdict.usage)) {
    found.push_back({"client_cap_plan_class",
                     "the BOINC client is too old to run anything but one-CPU versions"});
  }
  return found;
}

Reason why_outranked(const Project& project, const Contender& loser,
                     const std::optional<Contender>& winner) {
  const Flops speed = loser.verdict.usage.projected_flops;
  if (loser.keeps_failing) {
    return {"keeps_failing",
            "it keeps failing on this host; it is tried again when the driver changes"};
  }
  if (!(speed > Flops{})) return {"projected_flops", "its class projects no speed"};
  if (!winner) {
    return {"prefer_primary_platform",
            "BOINC stops at an earlier platform, whose version passes but projects no speed"};
  }
  if (project.prefer_primary_platform && winner->platform_rank < loser.platform_rank) {
    return {"prefer_primary_platform",
            "the project prefers the host's platform " + winner->version->platform};
  }
  const Flops best = winner->verdict.usage.projected_flops;
  if (speed < best) {
    return {"slower",
            fmt::format("it is slower: {} against {}", to_string(speed), to_string(best))};
  }
  return {"tie", fmt::format("it is as fast, and the tie goes to {}", label_of(*winner->version))};
}

Loss loss_of(const Candidate& candidate, const std::optional<Contender>& winner) {
  const auto& [query, app, version] = candidate;
  if (!platform_rank(query.facts.host(), version.platform)) {
    return {&version, Distance::other_platform, why_refused(candidate)};
  }
  if (const AppVersion* higher = replacement_of(candidate)) {
    const std::string message = fmt::format("version {} replaces it", version_text(higher->number));
    return {&version, Distance::retired, {{"superseded", message}}};
  }
  if (const std::optional<Contender> contender = contend(candidate)) {
    return {&version, Distance::outranked, {why_outranked(query.project, *contender, winner)}};
  }
  const bool retired =
      version.deprecated || version.number < app.min_version || !version.fault.empty();
  return {&version, retired ? Distance::retired : Distance::refused, why_refused(candidate)};
}

std::vector<Loss> losses_of(const Query& query, const App& app, std::string_view resource) {
  const std::optional<Contender> winner = best_contender(query, app, resource);
  std::vector<Loss> losses;
  for (const AppVersion& version : app.versions) {
    if (resource_of(query, version) != resource || (winner && winner->version == &version))
      continue;
    losses.push_back(loss_of({query, app, version}, winner));
  }
  std::ranges::stable_sort(
      losses, {}, [](const Loss& loss) { return std::pair(loss.distance, loss.reasons.size()); });
  return losses;
}

/// What would get the host this version, when one change is enough.
std::string way_out_of(const Query& query, const App& app, const Loss& loss) {
  const Candidate candidate{query, app, *loss.version};
  for (const Bar& bar : bars()) {
    if (bar.judge(candidate) == Outcome::pass) continue;
    if (bar.way_out == nullptr || loss.reasons.size() > 1) return {};
    return fmt::format("{} this host gets {}", bar.way_out(candidate), label_of(*loss.version));
  }
  if (!query.facts.host().client.knows_plan_classes) return {};
  return way_out(*loss.version->rules, query.facts, query.context);
}

/// Names the hardware that the nearest version takes, among those that only their class refuses.
void blame_hardware(const Query& query, const std::vector<Loss>& losses, Selection& selection) {
  for (const Loss& loss : losses) {
    const AppVersion& version = *loss.version;
    if (!version.rules || judge_bars({query, *selection.app, version}, false) != Outcome::pass)
      continue;
    selection.way_out = hardware_way_out(*version.rules, query.facts, query.context);
    selection.needs_hardware = !selection.way_out.empty();
    if (selection.needs_hardware) return;
  }
}

void blame_platform(const Host& host, const std::vector<Loss>& losses, Selection& selection) {
  std::set<std::string_view> offered;
  for (const Loss& loss : losses) {
    if (!loss.version->deprecated) offered.insert(loss.version->platform);
  }
  const std::string own = host.platforms.empty()
                              ? "the host's platform is unknown"
                              : fmt::format("the host runs {}", fmt::join(host.platforms, ", "));
  selection.reasons.push_back(
      {std::string(platform_tag),
       fmt::format("{}, and {} has {} versions only for {}", own, selection.app->name,
                   selection.resource, fmt::join(offered, ", "))});
  if (host.platforms.empty()) {
    selection.way_out = "name the host's platform";
  } else if (host.source != Source::hostfit) {
    selection.way_out =
        "if this machine can run programs for one of those platforms, name it in an "
        "<alt_platform> option in the BOINC client's cc_config.xml";
  }
}

/// The kinds of GPU that the app's versions for this platform need, unless the host has one.
std::set<std::string_view> missing_gpus(const Query& query, const App& app) {
  const std::vector<std::string_view> present = query.facts.resources();
  std::set<std::string_view> needed;
  for (const AppVersion& version : app.versions) {
    if (version.deprecated || !platform_rank(query.facts.host(), version.platform)) continue;
    const std::string_view resource = resource_of(query, version);
    if (std::ranges::count(present, resource) > 0) return {};
    needed.insert(resource);
  }
  return needed;
}

void blame_resource(const Query& query, Selection& selection) {
  const App& app = *selection.app;
  const std::string lack = fmt::format("{} has no version for {}", app.name, selection.resource);
  // Every host has a CPU, so that is where a missing GPU is named, once.
  const std::set<std::string_view> gpus =
      selection.resource == "cpu" ? missing_gpus(query, app) : std::set<std::string_view>{};
  if (gpus.empty()) {
    selection.reasons.push_back({"no_version", lack});
    return;
  }
  selection.reasons.push_back(
      {"gpu_type", fmt::format("{}; it needs a GPU of type {}, and the host reports none", lack,
                               fmt::join(gpus, " or "))});
  selection.way_out =
      "if this machine has such a GPU, install its driver; `hostfit doctor` shows what is missing";
}

void explain_refusal(const Query& query, const std::vector<Loss>& losses, Selection& selection) {
  const auto is_beside_the_point = [](const Loss& loss) {
    return loss.distance == Distance::other_platform && loss.version->deprecated;
  };
  if (std::ranges::all_of(losses, is_beside_the_point)) {
    blame_resource(query, selection);
    return;
  }
  const Distance nearest = losses.front().distance;
  if (nearest == Distance::other_platform) {
    blame_platform(query.facts.host(), losses, selection);
    return;
  }
  for (const Loss& loss : losses) {
    if (loss.distance > std::max(nearest, Distance::refused)) break;
    for (const Reason& reason : loss.reasons) {
      selection.reasons.push_back(
          {reason.tag, fmt::format("{}: {}", label_of(*loss.version), reason.message)});
    }
    if (selection.way_out.empty() && loss.distance == Distance::refused) {
      selection.way_out = way_out_of(query, *selection.app, loss);
    }
  }
  if (selection.way_out.empty()) blame_hardware(query, losses, selection);
}

}  // namespace

Selection select(const Query& query, const App& app, std::string_view resource) {
  Selection selection{
      .app = &app, .resource = std::string(resource), .choice = choose(query, app, resource)};
  if (is_anonymous(query.facts.host())) {
    explain_own(query, selection);
    return selection;
  }
  std::vector<Loss> losses = losses_of(query, app, resource);
  if (!selection.choice) {
    explain_refusal(query, losses, selection);
  } else if (const auto& rules = selection.choice->version->rules) {
    selection.devices = passing_devices(*rules, query.facts, query.context);
  }
  for (Loss& loss : losses) {
    const AppVersion& version = *loss.version;
    selection.losers.push_back(
        {version.number, version.platform, version.plan_class, std::move(loss.reasons)});
  }
  return selection;
}

std::vector<Selection> select_all(const Query& query, std::string_view only_app) {
  const App* const only = only_app.empty() ? nullptr : &find_app(query.project, only_app);
  std::vector<Selection> selections;
  for (const App& app : query.project.apps) {
    if (only != nullptr && only != &app) continue;
    for (const std::string_view resource : query.facts.resources()) {
      selections.push_back(select(query, app, resource));
    }
  }
  return selections;
}

}  // namespace hostfit::server
