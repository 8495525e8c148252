// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/plan_classes/engine.hpp"

// Looking inside a class: what it asks for, and how one host fares on each point.
namespace hostfit {

const std::string& class_name(const PlanClass& plan_class);

/// Why the class refuses every host, if it is faulty or unknown; else empty.
const std::string& class_fault(const PlanClass& plan_class);

/// "cpu", a vendor's resource or another coprocessor's type. Empty when a pattern picks the device.
std::string_view defined_resource(const PlanClass& plan_class);

/// Equal for classes that give every host the same verdict and command line for the same reasons,
/// whatever their names. Not stable between releases.
std::uint64_t fingerprint(const PlanClass& plan_class);

struct Requirement {
  std::string tag;
  std::string text;  ///< Such as "GPU memory: at least 4 GiB".
};

/// The class's conditions, in the order in which they decide.
std::vector<Requirement> requirements(const PlanClass& plan_class);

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

/// One condition, judged.
struct Finding {
  std::string tag;
  std::string subject;  ///< Such as "GPU memory".
  std::string need;     ///< Such as "at least 4 GiB".
  std::string have;     ///< Such as "2 GiB".
  Outcome outcome = Outcome::fail;
};

/// One GPU or CPU driver that the class could use.
struct DeviceFindings {
  std::string name;
  Outcome outcome = Outcome::fail;
  bool chosen = false;
  std::vector<Finding> findings;
};

struct Explanation {
  Verdict verdict;
  std::vector<Finding> host;  ///< The conditions that are the same for every device.
  std::vector<DeviceFindings> devices;
  std::vector<std::string> repairs;  ///< Figures in the host's report that were not believed.
  std::string way_out;               ///< `way_out`, or failing that `hardware_way_out`.
  bool needs_hardware = false;       ///< Whether it is the latter.
};

/// For a host that has no `way_out`: the GPU or machine that the class takes, and any software
/// besides. Empty unless the host's own figures show that its hardware falls short.
std::string hardware_way_out(const PlanClass& plan_class, const HostFacts& facts,
                             const Context& context);

/// Its text holds the host's own words: pass it through `printable`, or escape it, to show it.
Explanation explain(const PlanClass& plan_class, const HostFacts& facts, const Context& context);

/// "pass", "fail" or "unknown".
std::string_view to_string(Outcome outcome);

}  // namespace hostfit
