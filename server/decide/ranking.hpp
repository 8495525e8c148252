#pragma once

#include <optional>

#include "decide/bars.hpp"

// Which of the versions that pass is the best. Choosing and explaining share these steps.
namespace hostfit::server {

/// A version that passes, with the speed by which it is ranked.
struct Contender {
  const AppVersion* version;
  Verdict verdict;
  std::size_t platform_rank;
};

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
