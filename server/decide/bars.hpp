#pragma once

#include <span>
#include <string>
#include <string_view>

#include "decide/question.hpp"

// What can keep a version from a host, apart from its plan class.
namespace hostfit::server {

struct Candidate {
  const Question& question;
  const App& app;
  const AppVersion& version;
  /// Set for a build that the volunteer installed. `version` then holds only its name.
  const OwnAppVersion* own = nullptr;
};

struct Bar {
  std::string_view tag;
  Outcome (*judge)(const Candidate&);
  std::string (*message)(const Candidate&);
  /// How a sentence starts that goes on "this host gets…"; null when nothing would help.
  std::string (*way_out)(const Candidate&) = nullptr;
  /// Whether the way out is worth a notice to the volunteer.
  bool urges_volunteer = true;
};

std::span<const Bar> bars();

/// The outcome of all bars together. `on_platform` spares asking again what the caller knows.
Outcome judge_bars(const Candidate& candidate, bool on_platform);

/// The first that fails or is unknown; null when all pass.
const Bar* first_bar_against(const Candidate& candidate);

struct WayOut {
  std::string text;  ///< Empty when there is none.
  bool urges_volunteer = false;
};

/// For a candidate that nothing but `bar` keeps from the host.
WayOut way_past(const Bar& bar, const Candidate& candidate);

inline constexpr std::string_view platform_tag = "platform";
inline constexpr std::string_view beta_tag = "beta";

/// Unknown when the host's source names no platform, unless its system rules this one out.
Outcome judge_platform(const Candidate& candidate);

/// The place of `platform` among the host's, if it is one of them.
std::optional<std::size_t> platform_rank(const Host& host, std::string_view platform);

/// The resource that the version would use on this host.
std::string_view resource_of(const Question& question, const AppVersion& version);

/// Clients from before plan classes can run one only if it is an ordinary one-CPU job.
bool client_can_run(const Candidate& candidate, const Usage& usage);

}  // namespace hostfit::server
