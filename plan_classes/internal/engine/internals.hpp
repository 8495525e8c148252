#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hostfit/plan_classes/inspection.hpp"

// What the server needs of the engine besides its public headers. It is not installed.
namespace hostfit {

/// Equal for classes that give every host the same verdict and command line for the same reasons,
/// whatever their names. Not stable between releases.
std::uint64_t fingerprint(const PlanClass& plan_class);

/// Whether `Context::random_draw` matters to the class. Takes constant time.
bool draws_at_random(const PlanClass& plan_class);

/// Every text that `command_line` can give, with its placeholders left in: `{ncpus}`,
/// `{opencl_driver}`, `{opencl_device}`, `{device_uuid}` and `{memory_mb}`.
std::vector<std::string> command_line_forms(const PlanClass& plan_class);

/// Each condition's outcome on the device that comes nearest to passing. The lowest bit of
/// `failed` is the condition that refused.
struct Assessment {
  std::uint64_t failed = 0;
  std::uint64_t unknown = 0;

  /// The bit of an entry of `requirements`. Those from the 64th on share the last.
  static constexpr std::uint64_t bit(std::size_t index) {
    return std::uint64_t{1} << (index < 63 ? index : 63);
  }
  [[nodiscard]] constexpr Outcome outcome() const {
    if (failed != 0) return Outcome::fail;
    return unknown != 0 ? Outcome::unknown : Outcome::pass;
  }
};

/// Allocates nothing and builds no text. With no device to judge, only the conditions on the host
/// and the one that asks for the device have their bits set.
Assessment assess(const PlanClass& plan_class, const HostFacts& facts, const Context& context);

/// For a host that has no `way_out`: the GPU or machine that the class takes, and any software
/// besides. Empty unless the host's own figures show that its hardware falls short.
std::string hardware_way_out(const PlanClass& plan_class, const HostFacts& facts,
                             const Context& context);

/// Whether that release of BOINC's client, or a later one, is made for the host's system.
bool can_have_client(const HostFacts& facts, const Version& version);

/// The class's own words for a host that it refuses. Empty when it has none.
const std::string& refusal_message_of(const PlanClass& plan_class);

constexpr bool is_percent(double number) { return number >= 0 && number <= 100; }

/// The class's `<rollout_percent>`, which is no condition: the server judges it for each version.
std::optional<double> rollout_percent_of(const PlanClass& plan_class);

namespace engine {

struct Access {
  static const Facts& of(const HostFacts& facts) { return *facts.derived_; }
};

/// What conditions read of a host.
inline const Facts& derived(const HostFacts& facts) { return Access::of(facts); }

}  // namespace engine
}  // namespace hostfit
