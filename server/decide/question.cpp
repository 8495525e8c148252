#include "decide/question.hpp"

#include <utility>

#include "decide/rollout.hpp"
#include "decide/terms.hpp"

namespace hostfit::server {
namespace {

/// A number from 0 to 1 that looks random, and is always the same for one host.
double draw_for(HostId id) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return static_cast<double>((static_cast<std::uint64_t>(id) * golden_ratio) >> 11U) * 0x1p-53;
}

Context context_of(const Host& host, const Circumstances& circumstances) {
  const ClientTerms& terms = circumstances.terms;
  Context context = circumstances.account;
  if (terms.project_preferences) context.project_preferences = *terms.project_preferences;
  if (terms.user_id != 0) context.user_id = terms.user_id;
  context.isolates_driver =
      terms.isolates_driver ? *terms.isolates_driver : could_isolate_driver(host);
  context.random_draw = terms.random_draw.value_or(1);
  return context;
}

// BOINC's scheduler chooses with no regard to trials or disk space.
bool is_exact(const Project& project) { return project.dialect == Dialect::boinc_exact; }

std::span<const TrialRecord> trials_for(const Project& project, const Circumstances& known) {
  return known.trials && !is_exact(project) ? *known.trials : std::span<const TrialRecord>();
}

const Experience& experience_for(const Project& project, const Circumstances& known) {
  static const Experience none;
  return known.experience != nullptr && !is_exact(project) ? *known.experience : none;
}

std::optional<Bytes> room_for(const Project& project, const Host& host, const ClientTerms& terms) {
  if (is_exact(project)) return std::nullopt;
  return terms.disk_room ? terms.disk_room : disk_room(host, {});
}

}  // namespace

Circumstances stored_circumstances(HostId id, const ClientTerms& terms,
                                   std::span<const TrialRecord> trials, UnixTime now,
                                   const Experience* experience) {
  Circumstances circumstances{
      .terms = terms, .trials = trials, .now = now, .host_id = id, .experience = experience};
  // Where the scheduler has not drawn yet, this refuses the same share of the fleet as it will.
  if (!terms.random_draw) circumstances.terms.random_draw = draw_for(id);
  return circumstances;
}

Question::Question(const Project& project, const Host& host, Circumstances circumstances)
    : Question(project, host, std::move(circumstances), nullptr) {}

Question::Question(const Project& project, const Question& other)
    : Question(project, other.host_, other.circumstances_,
               derive_same_facts(project, other.project_) ? &other.facts_ : nullptr) {}

Question::Question(const Project& project, const Host& host, Circumstances circumstances,
                   const HostFacts* derived)
    : project_(project),
      host_(host),
      circumstances_(std::move(circumstances)),
      facts_(derived != nullptr ? *derived
                                : own_facts_.emplace(host, project.dialect, project.settings)),
      context_(context_of(host, circumstances_)),
      history_(host, trials_for(project, circumstances_), circumstances_.now),
      experience_(experience_for(project, circumstances_)),
      resources_(facts_.resources()),
      disk_room_(room_for(project, host, circumstances_.terms)) {}

bool Question::leaves_doubt() const {
  const bool has_called = circumstances_.terms.isolates_driver.has_value();
  return !has_called && host_.source != Source::scheduler_request;
}

bool derive_same_facts(const Project& a, const Project& b) {
  return a.dialect == b.dialect && a.settings == b.settings;
}

std::vector<Reason> assumptions_of(const Question& question) {
  const Circumstances& known = question.circumstances();
  const Project& project = question.project();
  std::vector<Reason> assumed;
  if (project.lacks_programs) {
    assumed.push_back({"programs",
                       "the project holds no programs, so every version is judged as "
                       "if its files were there"});
  }
  if (!known.terms.random_draw && draws_at_random(project)) {
    assumed.push_back(
        {"random_draw", "no number was drawn, so infeasible_random lets the host in"});
  }
  if (!known.terms.isolates_driver && question.context().isolates_driver &&
      has_hidden_driver(question.host())) {
    assumed.push_back({"hidden_driver",
                       "a driver that works only alone may be chosen, as it is "
                       "for `hostfit report --run`"});
  }
  if (is_exact(project)) return assumed;
  if (!question.disk_room()) {
    assumed.push_back({"disk_space", "the free disk space is unknown, so every version fits"});
  }
  if (known.host_id == 0 && has_rollout(project)) {
    std::string message = "the host has no id, so it is outside every rollout below 100%";
    if (known.experience == nullptr) message += ", and no version is known to be halted";
    assumed.push_back({"rollout_percent", std::move(message)});
  }
  if (!known.trials) {
    assumed.push_back({"trials", "the host's trials are unknown, so no version has failed on it"});
  }
  return assumed;
}

}  // namespace hostfit::server
