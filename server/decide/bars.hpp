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
};

struct Bar {
  std::string_view tag;
  Outcome (*judge)(const Candidate&);
  std::string (*message)(const Candidate&);
  /// What the volunteer can do about it; null when only the project can help.
  std::string (*way_out)(const Candidate&) = nullptr;
};

std::span<const Bar> bars();

/// The outcome of all bars together. `on_platform` spares asking again what the caller knows.
Outcome judge_bars(const Candidate& candidate, bool on_platform);

inline constexpr std::string_view platform_tag = "platform";
inline constexpr std::string_view beta_tag = "beta";

/// Unknown when the host's source names no platform, unless its system rules this one out.
Outcome judge_platform(const Candidate& candidate);

/// The place of `platform` among the host's, if it is one of them.
std::optional<std::size_t> platform_rank(const Host& host, std::string_view platform);

/// The resource that the version would use on this host.
std::string_view resource_of(const Question& question, const AppVersion& version);

/// Whether a job of the size asked about fits in a process on `platform`.
bool job_fits(const Question& question, std::string_view platform);

/// Clients from before plan classes can run one only if it is an ordinary one-CPU job.
bool client_can_run(const Candidate& candidate, const Usage& usage);

}  // namespace hostfit::server
