#pragma once

#include <array>
#include <string_view>

#include "compiling/plan_class.hpp"

namespace hostfit::engine {

/// VirtualBox runs one CPU at most without hardware virtualisation.
inline bool is_unaccelerated_vm(const UsageRule& rule, const Facts& facts) {
  return rule.in_virtualbox && rule.max_threads > 1 &&
         facts.vm_acceleration.outcome == Outcome::fail;
}

/// The verdict on a subject that passes.
Verdict passing_verdict(const Subject& subject);

/// A name in braces that `<cmdline>` may hold.
struct Placeholder {
  std::string_view name;
  bool needs_opencl;
  std::string (*fill)(const Verdict& verdict);
};

extern const std::array<Placeholder, 4> placeholders;

/// The pattern with each placeholder replaced by its value for the verdict.
std::string filled_in(std::string_view pattern, const Verdict& verdict);

}  // namespace hostfit::engine
