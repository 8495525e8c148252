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
  bool keeps_failing;
};

/// The verdict of the version's class alone, or the usage of a version that has none.
Verdict class_verdict(const Query& query, const AppVersion& version);

/// Empty unless the version passes.
std::optional<Contender> contend(const Candidate& candidate);

/// The higher version of the same platform and class that takes this one's place, if any does.
const AppVersion* replacement_of(const Candidate& candidate);

/// The best contender, with the projected speed that ranked it.
std::optional<Contender> best_contender(const Query& query, const App& app,
                                        std::string_view resource, bool* undecided = nullptr);

}  // namespace hostfit::server
