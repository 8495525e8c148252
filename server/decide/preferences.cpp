#include "decide/preferences.hpp"

#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::optional<bool> preference(const Question& question, std::string_view name) {
  const ProjectPreferences& preferences = question.context().project_preferences;
  const auto found = preferences.find(name);
  if (found == preferences.end()) return std::nullopt;
  return found->second.empty() || parse_integer(found->second).value_or(0) != 0;
}

}  // namespace

bool takes_beta(const Question& question) {
  return question.circumstances().terms.takes_beta ||
         preference(question, "allow_beta_work").value_or(false);
}

std::optional<std::string_view> preference_against(const Question& question,
                                                   std::string_view resource) {
  if (const auto* const known = find_resource(resource)) {
    const std::optional<bool> off = preference(question, known->off_preference);
    if (off) return *off ? std::optional(known->off_preference) : std::nullopt;
  }
  const bool no_gpus = preference(question, no_gpus_preference).value_or(false);
  return no_gpus && resource != cpu_resource ? std::optional(no_gpus_preference) : std::nullopt;
}

}  // namespace hostfit::server
