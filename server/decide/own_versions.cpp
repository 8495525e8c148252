#include "decide/own_versions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "decide/bars.hpp"
#include "decide/setbacks.hpp"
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

/// An own build as a version that the bars can judge.
AppVersion stand_in_for(const OwnAppVersion& own) {
  return {.app = own.app,
          .number = own.version,
          .platform = own.platform,
          .plan_class = own.plan_class};
}

std::optional<Hold> hold_on(const Question& question, const OwnAppVersion& own,
                            const Verdict& verdict) {
  return question.history().standing(build_of(own), verdict).hold;
}

/// Why an own build was not chosen, and what would get it past that.
struct OwnLoss {
  Reason reason;
  Outcome outcome = Outcome::fail;
  WayOut way_out;
};

OwnLoss loss_of_own(const Question& question, const Ruling& ruling, const OwnAppVersion& own) {
  const AppVersion stand_in = stand_in_for(own);
  const Candidate candidate{question, *ruling.app, stand_in, &own};
  if (const Bar* const bar = first_bar_against(candidate)) {
    return {.reason = {std::string(bar->tag), bar->message(candidate)},
            .way_out = way_past(*bar, candidate)};
  }
  const Verdict verdict = verdict_of(question, own);
  if (const std::optional<Hold> hold = hold_on(question, own, verdict)) {
    return {.reason = reason_for(*hold), .way_out = {way_out_of(*hold, question.host()), true}};
  }
  return {.reason = {"slower", fmt::format("it claims {}, and the chosen version {}",
                                           to_string(verdict.usage.projected_flops),
                                           to_string(ruling.choice->ranked_speed))},
          .outcome = Outcome::pass};
}

void explain_own_refusal(const Ruling& ruling, WayOut way, Grounds& grounds) {
  const std::string& app = ruling.app->name;
  grounds.shortfall = Shortfall::refused;
  for (const Loser& loser : grounds.losers) grounds.reasons.push_back(loser.reasons.front());
  if (grounds.reasons.empty()) {
    grounds.reasons.push_back(
        {"anonymous_platform",
         fmt::format(
             "the host brings its own apps, and its app_info.xml declares no {} version of {}",
             ruling.resource, app)});
  }
  if (way.text.empty()) {
    way = {fmt::format("declare a current version of {} in app_info.xml, or remove that file to "
                       "get the project's own",
                       app),
           true};
  }
  grounds.way_out = std::move(way.text);
  grounds.volunteer_can_act = way.urges_volunteer;
}

}  // namespace

std::optional<Choice> choose_own(const Question& question, const App& app,
                                 std::string_view resource) {
  std::optional<Choice> best;
  for (const OwnAppVersion& own : question.host().client.own_versions) {
    if (!is_for(own, app, resource)) continue;
    if (first_bar_against({question, app, stand_in_for(own), &own}) != nullptr) continue;
    const Verdict verdict = verdict_of(question, own);
    const Flops speed = verdict.usage.projected_flops;
    if ((!best || speed > best->ranked_speed) && !hold_on(question, own, verdict)) {
      best = Choice{.own = &own, .verdict = verdict, .ranked_speed = speed};
    }
  }
  return best;
}

Grounds grounds_of_own(const Question& question, const Ruling& ruling) {
  Grounds grounds;
  WayOut first_way_out;
  for (const OwnAppVersion& own : question.host().client.own_versions) {
    const bool is_chosen = ruling.choice && ruling.choice->own == &own;
    if (!is_for(own, *ruling.app, ruling.resource) || is_chosen) continue;
    OwnLoss loss = loss_of_own(question, ruling, own);
    if (first_way_out.text.empty()) first_way_out = std::move(loss.way_out);
    grounds.losers.push_back(
        {own.version, own.platform, own.plan_class, {std::move(loss.reason)}, loss.outcome});
  }
  if (!ruling.choice) explain_own_refusal(ruling, std::move(first_way_out), grounds);
  return grounds;
}

}  // namespace hostfit::server
