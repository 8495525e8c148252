#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "decide/bars.hpp"
#include "decide/grounds.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "steering/steering.hpp"

// A scheduler also sends nothing when it has no jobs, or when a quota is used up. So a rule is
// named only when it would have left the host with nothing in any case.
namespace hostfit::server {
namespace {

constexpr std::size_t most_apps_named = 3;

struct Cause {
  const App* app;
  Shortfall shortfall;
  std::string reason;
  std::string way_out;
  bool volunteer_can_act = false;
};

/// Whether BOINC may choose a version for the resource, whatever our rules say of it.
bool has_version_beyond_rules(const Question& question, std::string_view resource, bool steers) {
  for (const App& app : question.project().apps) {
    for (const AppVersion& version : app.versions) {
      if (version.deprecated || !platform_rank(question.host(), version.platform)) continue;
      if (version.plan_class.empty()) {
        if (resource_of(question, version) == resource) return true;
      } else if (!steers && !class_fault(*version.rules).empty()) {
        return true;  // The project may have written the class in C++.
      }
    }
  }
  return false;
}

const Conflict* conflict_over(std::string_view plan_class, const Marks& marks) {
  const auto found = std::ranges::find_if(marks.conflicts, [&](const Conflict& each) {
    return each.refused->plan_class == plan_class;
  });
  return found == marks.conflicts.end() ? nullptr : &*found;
}

/// Empty when the version passes.
std::optional<Reason> own_refusal(const Question& question, const AppVersion& version) {
  const App& app = find_app(question.project(), version.app);
  if (judge_version(question, app, version).outcome == Outcome::pass) return std::nullopt;
  return deciding_refusal({question, app, version});
}

/// BOINC itself tells a volunteer which preferences stand in the way, and what the project lacks.
bool is_worth_telling(const Grounds& grounds) {
  if (grounds.shortfall == Shortfall::no_version || grounds.reasons.empty()) return false;
  const std::string& tag = grounds.reasons.front().tag;
  return tag != beta_tag && tag != "project_preferences";
}

Cause cause_in(Grounds grounds, const App& app) {
  Cause cause{&app, grounds.shortfall, std::move(grounds.reasons.front().message),
              std::move(grounds.way_out), grounds.volunteer_can_act};
  if (!grounds.mendable_reason.empty()) cause.reason += "; " + grounds.mendable_reason;
  if (cause.way_out.empty())
    cause.way_out = "ask the project for a version that this host may have";
  return cause;
}

/// Whether some version for the resource passes and may be sent. `marks` is null when not steering.
bool may_have_work(const Question& question, std::string_view resource, const Marks* marks) {
  for (const App& app : question.project().apps) {
    for (const AppVersion& version : app.versions) {
      if (marks != nullptr && !marks->has(version.plan_class)) continue;
      const Verdict verdict = judge_version(question, app, version);
      if (verdict.outcome != Outcome::fail && resource_of(question, version) == resource)
        return true;
    }
  }
  return false;
}

std::vector<Cause> causes_for(const Question& question, const Answer& answer,
                              std::string_view resource, const Marks* marks) {
  if (has_version_beyond_rules(question, resource, marks != nullptr)) return {};
  if (may_have_work(question, resource, marks)) return {};
  std::vector<Cause> causes;
  for (const Ruling& ruling : answer.rulings) {
    if (ruling.resource != resource) continue;
    if (!ruling.choice) {
      Grounds grounds = grounds_of(question, ruling);
      if (!is_worth_telling(grounds)) continue;
      causes.push_back(cause_in(std::move(grounds), *ruling.app));
    } else if (marks != nullptr && conflict_over(ruling.choice->plan_class(), *marks) != nullptr) {
      const AppVersion& version = *ruling.choice->version;
      causes.push_back({ruling.app, Shortfall::refused,
                        fmt::format("{}: {}", label_of(version),
                                    why_withheld(question, version, *marks).message),
                        "ask the project to give each of these versions a plan class of its own"});
    }
  }
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::tuple(cause.shortfall, !cause.volunteer_can_act);
  });
  if (causes.size() > most_apps_named) causes.resize(most_apps_named);
  return causes;
}

NoWork told(const Cause& cause, std::string_view resource) {
  return {{{.app = cause.app->name}, std::string(resource), cause.reason},
          fmt::format("No {} work for {}: {}. Way out: {}.", resource, cause.app->name,
                      cause.reason, cause.way_out),
          cause.volunteer_can_act};
}

}  // namespace

Reason why_withheld(const Question& question, const AppVersion& version, const Marks& marks) {
  if (std::optional<Reason> own = own_refusal(question, version)) return std::move(*own);
  const Conflict* const conflict = conflict_over(version.plan_class, marks);
  if (conflict == nullptr) {
    for (const Ruling& ruling :
         decide(question, apps_named(question.project(), version.app)).rulings) {
      const AppVersion* const chosen = ruling.choice ? ruling.choice->version : nullptr;
      if (chosen != nullptr && chosen->rollout_percent && chosen->number > version.number &&
          ruling.resource == resource_of(question, version)) {
        return {"superseded", "this host is in the rollout of " + label_of(*chosen)};
      }
    }
    return {"not_exportable", "its plan class cannot be exported"};
  }
  const AppVersion& other = *conflict->refused;
  return {"shared_class",
          fmt::format("its plan class is also that of {} {}, which this host may not have: {}",
                      other.app, label_of(other),
                      own_refusal(question, other).value_or(Reason{}).message)};
}

std::vector<NoWork> Steering::explain_no_work(const Question& question,
                                              std::span<const std::string_view> resources,
                                              GatewayMode mode) const {
  // While BOINC has its own class file, its own rules count, marks or no marks.
  const bool steers = mode == GatewayMode::steer && !unsteered_;
  if (resources.empty() || is_anonymous(question.host()) || (!steers && !unsteered_)) return {};
  const Question asked(unsteered_ ? *unsteered_ : steered_, question);
  const Marks marks = steers ? marks_for(question) : Marks{};
  const Answer answer = decide(asked);
  std::vector<NoWork> all;
  for (const std::string_view resource : resources) {
    for (const Cause& cause : causes_for(asked, answer, resource, steers ? &marks : nullptr)) {
      all.push_back(told(cause, resource));
    }
  }
  return all;
}

}  // namespace hostfit::server
