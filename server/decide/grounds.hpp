#pragma once

#include <string>
#include <vector>

#include "decide/answer.hpp"
#include "decide/bars.hpp"

// A ruling in words: why each other version lost, and what would help a host that got none.
namespace hostfit::server {

struct Loser {
  std::uint32_t number = 0;
  std::string platform;
  std::string plan_class;
  std::vector<Reason> reasons;
  Outcome outcome = Outcome::fail;  ///< One that passes was outranked or replaced.
};

/// How near the host is to a version, the nearest first.
enum class Shortfall { none, refused, other_platform, no_version };

struct Grounds {
  std::vector<std::string> devices;  ///< Those that pass the chosen version's class.
  std::vector<Loser> losers;         ///< The other versions for this resource, the nearest first.
  Shortfall shortfall = Shortfall::none;
  std::vector<Reason> reasons;  ///< With no choice: why, the deciding reason first.
  std::string way_out;          ///< With no choice: what would change that, if anything.
  /// Whether the way out is a change of software or settings, and so worth a notice. It may
  /// instead be other hardware, a wait, or a matter for the project.
  bool volunteer_can_act = false;
  /// The reason that the way out removes, where that is another version's than the deciding one.
  std::string mendable_reason;
};

Grounds grounds_of(const Question& question, const Ruling& ruling);

/// The first reason against a version that does not pass `judge_version`.
Reason deciding_refusal(const Candidate& candidate);

}  // namespace hostfit::server
