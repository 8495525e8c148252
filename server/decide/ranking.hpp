#pragma once

#include <optional>

#include "decide/answer.hpp"
#include "decide/bars.hpp"

// Which of the versions that pass is the best. Choosing and explaining share these steps.
namespace hostfit::server {

/// A host can claim any speed, so a trial moves a projection by this factor at most.
inline constexpr double max_speed_correction = 100;

/// A version that passes.
struct Contender {
  const AppVersion* version;
  Verdict verdict;
  std::size_t platform_rank;
  /// What ranks it. Outside a contest, that is the speed in its verdict: its trial's on this host,
  /// else its trials' on like hosts, else its class's projection.
  Flops speed;
  std::optional<Flops> job_speed;  ///< Of its real jobs on this host, else on like hosts.
};

inline Choice choice_of(const Contender& contender) {
  return {
      .version = contender.version, .verdict = contender.verdict, .ranked_speed = contender.speed};
}

/// The verdict of the version's class alone, or the usage of a version that has none.
Verdict class_verdict(const Question& question, const AppVersion& version);

/// Empty unless the version passes.
std::optional<Contender> contend(const Candidate& candidate);

/// The higher version of the same platform and class that takes this one's place, if any does.
const AppVersion* replacement_of(const Candidate& candidate);

struct Contest {
  std::optional<Contender> winner;
  bool has_unknown = false;  ///< Some version neither passes nor fails.
};

Contest hold_contest(const Question& question, const App& app, std::string_view resource);

}  // namespace hostfit::server
