#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decide/question.hpp"

// The one decision: which version a host is sent. It is pure, and builds no text.
namespace hostfit::server {

/// What a trial is expected to take, which counts against the work that a client asks for.
inline constexpr double expected_trial_seconds = 30;

struct Choice {
  const AppVersion* version = nullptr;  ///< Null when the host brings its own apps,
  const OwnAppVersion* own = nullptr;   ///< and then this is set.
  Verdict verdict;
  Flops ranked_speed;  ///< The speed by which it beat its rivals.

  [[nodiscard]] std::uint32_t number() const { return own ? own->version : version->number; }
  [[nodiscard]] const std::string& platform() const {
    return own ? own->platform : version->platform;
  }
  [[nodiscard]] const std::string& plan_class() const {
    return own ? own->plan_class : version->plan_class;
  }
  [[nodiscard]] Build build() const { return own ? build_of(*own) : build_of(*version); }
  [[nodiscard]] std::string label() const { return label_of(number(), platform(), plan_class()); }
  [[nodiscard]] std::string command_line() const;
};

/// What becomes of a chosen version's trial at this call.
enum class TrialStep {
  not_asked,     ///< Nobody is calling for work, or not for this resource.
  request_full,  ///< Other trials have used up the work that was asked for.
  first_sent,
  sent_again,  ///< The host never got it, or has lost it.
  in_progress,
  done,
  none_offered,
};

/// The answer for one app and resource.
struct Ruling {
  const App* app = nullptr;
  std::string_view resource;
  std::optional<Choice> choice;
  /// The best version so far, when `choice` is a rival that is being tried to compare the two.
  const AppVersion* leader = nullptr;
  /// A version was passed over only for want of a fact that the scheduler may have.
  bool undecided = false;
  bool is_asked_for = false;  ///< A calling client wants work for this resource.
  TrialStep step = TrialStep::not_asked;
  const Trial* trial = nullptr;          ///< What the chosen version offers, if anything.
  const TrialRecord* pending = nullptr;  ///< Its trial that the host has not reported, if any.

  [[nodiscard]] bool sends_trial() const {
    return step == TrialStep::first_sent || step == TrialStep::sent_again;
  }
  [[nodiscard]] Outcome outcome() const {
    if (choice) return Outcome::pass;
    return undecided ? Outcome::unknown : Outcome::fail;
  }
};

struct Answer {
  std::vector<Ruling> rulings;  ///< App by app, one for each of `Question::resources`.
  /// Pending trials that the calling host does not have, and is not to be sent again.
  std::vector<const TrialRecord*> lost_trials;
};

/// Answers for `apps`, which are some of the project's.
Answer decide(const Question& question, std::span<const App> apps);
inline Answer decide(const Question& question) { return decide(question, question.project().apps); }

/// The app of that name, or all when it is empty. Throws `InputError` when there is no such app.
std::span<const App> apps_named(const Project& project, std::string_view name);

/// Whether `version` could be sent to the host, however fast its rivals are, and with what usage.
/// Rollouts, halts and the host's own failures all count.
Verdict judge_version(const Question& question, const App& app, const AppVersion& version);

}  // namespace hostfit::server
