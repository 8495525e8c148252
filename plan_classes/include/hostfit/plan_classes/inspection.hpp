// A public header: code written against it keeps working in every later release.
#pragma once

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

struct Requirement {
  std::string tag;
  std::string text;  ///< Such as "GPU memory: at least 4 GiB".
};

/// The class's conditions, in the order in which they decide.
std::vector<Requirement> requirements(const PlanClass& plan_class);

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
  std::string way_out;               ///< `way_out`, or else the hardware that it takes.
  bool needs_hardware = false;       ///< Whether it is the latter.
};

/// Its text holds the host's own words: escape it before you show it.
Explanation explain(const PlanClass& plan_class, const HostFacts& facts, const Context& context);

/// "pass", "fail" or "unknown".
std::string_view to_string(Outcome outcome);

}  // namespace hostfit
