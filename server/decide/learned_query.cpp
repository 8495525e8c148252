#include "decide/learned_query.hpp"

namespace hostfit::server {

Query learned_query(const Project& project, const HostFacts& facts, const Context& context,
                    const TrialHistory& history) {
  return {project, facts, context, [&history](const AppVersion& version, const Verdict& verdict) {
            return history.experience(version, verdict);
          }};
}

SelectionRecord record_of(const App& app, std::string_view resource,
                          const std::optional<Choice>& choice, std::string_view reason) {
  SelectionRecord record{.version = {.app = app.name}, .resource = std::string(resource)};
  if (choice) {
    record.version = {app.name, choice->number(), choice->platform(), choice->plan_class()};
  } else {
    record.reason = reason.empty() ? "no version fits" : reason;
  }
  return record;
}

SelectionRecord record_of(const Selection& selection) {
  return record_of(*selection.app, selection.resource, selection.choice,
                   selection.reasons.empty() ? std::string_view() : selection.reasons[0].message);
}

}  // namespace hostfit::server
