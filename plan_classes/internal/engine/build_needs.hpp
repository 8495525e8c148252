#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hostfit/plan_classes/engine.hpp"
#include "hostfit/plan_classes/lint.hpp"
#include "model/needs.hpp"

// A build's needs as conditions. They refuse only a host that is known to lack something, so their
// outcome is never unknown.
namespace hostfit {

/// The class, which may be null, with a condition for each certain need of a build in a folder of
/// `platform`. It is `rules` itself when that adds nothing.
std::shared_ptr<const PlanClass> with_needs(std::shared_ptr<const PlanClass> rules,
                                            std::span<const Need> needs, std::string_view platform);

/// Whether any host tells enough to be refused for such a need.
bool can_be_enforced(NeedKind kind);

/// How many of the last `requirements` were added by `with_needs`.
std::size_t count_of_needs(const PlanClass& rules);
/// Of those, the place of the first that refuses a host which passes the class itself.
std::optional<std::size_t> first_lacking_need(const PlanClass& rules, const HostFacts& facts,
                                              const Context& context);
/// Whether the class alone would not refuse the host. For a host that `rules` refuse.
bool only_build_refuses(const PlanClass& rules, const HostFacts& facts, const Context& context);

/// What is known of a build beside its needs.
struct BuildKnowledge {
  /// Every file that it may run was read, so what is not among its needs is not needed.
  bool is_complete = false;
  /// Whether to say that the class lets in hosts whose system is too old.
  bool minds_systems = true;
};

/// Where a class, which may be null, and a build disagree. No finding has a line or a class.
std::vector<LintFinding> lint_class_of_build(const PlanClass* rules, std::span<const Need> needs,
                                             BuildKnowledge knowledge);

}  // namespace hostfit
