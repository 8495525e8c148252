#include "decide/own_versions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "decide/bars.hpp"
#include "decide/preferences.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string_view resource_used(const OwnAppVersion& own) {
  return resource_of_boinc_type(own.coprocessor);
}

Usage usage_of(const Question& question, const OwnAppVersion& own) {
  const Flops claimed = question.host().cpu.fpops.value_or(Flops{});
  const Flops cpu_speed = claimed > Flops{} ? question.facts().cpu_speed() : claimed;
  Usage usage{.resource = resource_used(own),
              .avg_ncpus = own.avg_ncpus > 0.0 ? *own.avg_ncpus : 1,
              .projected_flops = own.flops > Flops{} ? *own.flops : cpu_speed};
  if (usage.resource != cpu_resource) {
    usage.gpu_usage = own.coprocessor_count.value_or(0);
    usage.peak_flops = usage.gpu_usage * question.facts().peak_flops(usage.resource);
  }
  // BOINC forgets the CPU's part.
  if (question.project().dialect == Dialect::corrected) {
    usage.peak_flops = usage.peak_flops + usage.avg_ncpus * cpu_speed;
  }
  return usage;
}

bool is_for(const OwnAppVersion& own, const App& app, std::string_view resource) {
  return own.app == app.name && resource_used(own) == resource;
}

Verdict verdict_of(const Question& question, const OwnAppVersion& own) {
  const Usage usage = usage_of(question, own);
  const std::vector<Gpu>& gpus = question.host().gpus;
  const auto card = std::ranges::find(gpus, usage.resource, resource_name);
  return {.outcome = Outcome::pass, .usage = usage, .gpu = card == gpus.end() ? nullptr : &*card};
}

std::optional<Setback> setback_of(const Question& question, const OwnAppVersion& own) {
  return question.history().standing(build_of(own), verdict_of(question, own)).setback();
}

/// What keeps the version from being used, whatever its rivals.
std::optional<Reason> obstacle_to(const Question& question, const App& app,
                                  const OwnAppVersion& own) {
  if (own.version < app.min_version) {
    return Reason{"min_version", "the app needs at least version " + version_text(app.min_version)};
  }
  if (!job_fits(question, own.platform)) {
    return Reason{"job_memory", "a job needs more memory than a 32-bit program can use"};
  }
  if (app.beta && !takes_beta(question)) {
    return Reason{std::string(beta_tag), "it is a beta app, and this host has not asked for those"};
  }
  if (const auto preference = preference_against(question, resource_used(own))) {
    return Reason{"project_preferences",
                  fmt::format("the account's preference {} rules it out", *preference)};
  }
  const std::optional<Setback> setback = setback_of(question, own);
  return setback ? std::optional(reason_for(*setback)) : std::nullopt;
}

Loser loser_of(const Question& question, const Ruling& ruling, const OwnAppVersion& own) {
  Loser loser{own.version, own.platform, own.plan_class};
  if (std::optional<Reason> obstacle = obstacle_to(question, *ruling.app, own)) {
    loser.reasons.push_back(std::move(*obstacle));
    return loser;
  }
  loser.outcome = Outcome::pass;
  loser.reasons.push_back(
      {"slower", fmt::format("it claims {}, and the chosen version {}",
                             to_string(usage_of(question, own).projected_flops),
                             to_string(ruling.choice->verdict.usage.projected_flops))});
  return loser;
}

}  // namespace

std::optional<Choice> choose_own(const Question& question, const App& app,
                                 std::string_view resource) {
  std::optional<Choice> best;
  for (const OwnAppVersion& own : question.host().client.own_versions) {
    if (!is_for(own, app, resource) || obstacle_to(question, app, own)) continue;
    const Verdict verdict = verdict_of(question, own);
    if (!best || verdict.usage.projected_flops > best->verdict.usage.projected_flops) {
      best = Choice{.own = &own, .verdict = verdict};
    }
  }
  return best;
}

Grounds grounds_of_own(const Question& question, const Ruling& ruling) {
  const std::string& app = ruling.app->name;
  Grounds grounds;
  for (const OwnAppVersion& own : question.host().client.own_versions) {
    const bool is_chosen = ruling.choice && ruling.choice->own == &own;
    if (is_for(own, *ruling.app, ruling.resource) && !is_chosen) {
      grounds.losers.push_back(loser_of(question, ruling, own));
    }
  }
  if (ruling.choice) return grounds;
  grounds.shortfall = Shortfall::refused;
  for (const Loser& loser : grounds.losers) grounds.reasons.push_back(loser.reasons.front());
  if (grounds.reasons.empty()) {
    grounds.reasons.push_back(
        {"anonymous_platform",
         fmt::format(
             "the host brings its own apps, and its app_info.xml declares no {} version of {}",
             ruling.resource, app)});
  }
  const std::string& deciding = grounds.reasons.front().tag;
  // No other build of the volunteer's would get past these.
  if (deciding == beta_tag || deciding == "project_preferences") return grounds;
  grounds.way_out = fmt::format(
      "declare a current version of {} in app_info.xml, or remove that file to get the project's "
      "own",
      app);
  grounds.volunteer_can_act = true;
  return grounds;
}

}  // namespace hostfit::server
