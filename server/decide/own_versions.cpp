#include "decide/own_versions.hpp"

#include <fmt/core.h>

#include "decide/bars.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string_view resource_used(const OwnAppVersion& own) {
  if (own.coprocessor == "NVIDIA" || own.coprocessor == "CUDA") return "nvidia";
  if (own.coprocessor == "ATI") return "amd";
  if (own.coprocessor == "intel_gpu" || own.coprocessor == "apple_gpu") return own.coprocessor;
  return "cpu";
}

Usage usage_of(const Query& query, const OwnAppVersion& own) {
  const Flops claimed = query.facts.host().cpu.fpops.value_or(Flops{});
  const Flops cpu_speed = claimed > Flops{} ? query.facts.cpu_speed() : claimed;
  Usage usage{.resource = resource_used(own),
              .avg_ncpus = own.avg_ncpus > 0.0 ? *own.avg_ncpus : 1,
              .projected_flops = own.flops > Flops{} ? *own.flops : cpu_speed};
  if (usage.resource != "cpu") {
    usage.gpu_usage = own.coprocessor_count.value_or(0);
    usage.peak_flops = usage.gpu_usage * query.facts.peak_flops(usage.resource);
  }
  // BOINC forgets the CPU's part.
  if (query.project.dialect == Dialect::corrected) {
    usage.peak_flops = usage.peak_flops + usage.avg_ncpus * cpu_speed;
  }
  return usage;
}

bool is_for(const OwnAppVersion& own, const App& app, std::string_view resource) {
  return own.app == app.name && resource_used(own) == resource;
}

Reason why_it_lost(const Query& query, const Selection& selection, const OwnAppVersion& own) {
  if (own.version < selection.app->min_version) {
    return {"min_version",
            "the app needs at least version " + version_text(selection.app->min_version)};
  }
  if (!job_fits(query, own.platform)) {
    return {"job_memory", "a job needs more memory than a 32-bit program can use"};
  }
  return {"slower", fmt::format("it claims {}, and the chosen version {}",
                                to_string(usage_of(query, own).projected_flops),
                                to_string(selection.choice->verdict.usage.projected_flops))};
}

}  // namespace

std::optional<Choice> choose_own(const Query& query, const App& app, std::string_view resource) {
  std::optional<Choice> best;
  for (const OwnAppVersion& own : query.facts.host().client.own_versions) {
    if (!is_for(own, app, resource) || own.version < app.min_version ||
        !job_fits(query, own.platform)) {
      continue;
    }
    const Usage usage = usage_of(query, own);
    if (!best || usage.projected_flops > best->verdict.usage.projected_flops) {
      best = Choice{.own = &own, .verdict = {.outcome = Outcome::pass, .usage = usage}};
    }
  }
  return best;
}

void explain_own(const Query& query, Selection& selection) {
  for (const OwnAppVersion& own : query.facts.host().client.own_versions) {
    if (!is_for(own, *selection.app, selection.resource)) continue;
    if (selection.choice && selection.choice->own == &own) continue;
    selection.losers.push_back(
        {own.version, own.platform, own.plan_class, {why_it_lost(query, selection, own)}});
  }
  if (selection.choice) return;
  for (const Loser& loser : selection.losers) selection.reasons.push_back(loser.reasons.front());
  if (selection.reasons.empty()) {
    selection.reasons.push_back(
        {"anonymous_platform",
         fmt::format(
             "the host brings its own apps, and its app_info.xml declares no {} version of {}",
             selection.resource, selection.app->name)});
  }
  selection.way_out = fmt::format(
      "declare a current version of {} in app_info.xml, or remove that file to get the project's "
      "own",
      selection.app->name);
}

}  // namespace hostfit::server
