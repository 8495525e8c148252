#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hostfit/plan_classes/functions.hpp"
#include "table/tag.hpp"

namespace hostfit {
namespace engine {

/// The devices that a class may run on.
struct Target {
  enum class Kind { cpu, opencl_cpu, vendor, type_name, type_regex };

  Kind kind = Kind::cpu;
  Vendor vendor = Vendor::other;
  std::string type;  ///< The type name, or the regex's pattern.
  std::shared_ptr<const Regex> regex;
  bool opencl = false;  ///< Each driver of a GPU is a candidate, not just the GPU.
  bool cuda = false;
  bool cal = false;
  MemoryView memory = MemoryView::by_vendor;
  std::vector<Driver> preferred_drivers;
  /// The resource that is reported. Empty when it is that of the device found.
  std::string_view resource = cpu_resource;

  [[nodiscard]] bool is_gpu() const { return kind != Kind::cpu && kind != Kind::opencl_cpu; }
  [[nodiscard]] bool is_for(Vendor maker) const { return kind == Kind::vendor && vendor == maker; }
  [[nodiscard]] bool reads_opencl_driver() const { return opencl && !cuda; }
};

/// How a class works out what a job takes.
struct UsageRule {
  enum class Kind {
    cpu,
    gpu,
    stock_gpu,  ///< Its peak speed is the whole card's.
    none,       ///< One CPU at no speed, as two of BOINC's built-in classes have it.
  };

  Kind kind = Kind::cpu;
  double avg_ncpus = 0;  ///< 0 when it is to be worked out.
  double projected_scale = 1;
  std::string cmdline;

  double max_threads = 1;
  bool in_virtualbox = false;
  bool nthreads_cmdline = false;
  bool cmdline_needs_acceleration = false;
  Bytes memory_base;
  Bytes memory_per_cpu;

  double ngpus = 1;             ///< Negative to fill the card with jobs.
  bool fills_as_boinc = false;  ///< One job then takes the share of all that would fit.
  double cpu_frac = 0.1;
  double peak_scale = 1;
  Bytes gpu_ram;
  std::string utilization_preference;
};

/// A setting that is judged, with what the evaluator needs of it at hand.
struct Condition {
  Outcome (*judge)(const Setting&, const Subject&);
  const Setting* setting;
  std::uint64_t bit;  ///< Its bit in an `Assessment`.
};

}  // namespace engine

/// A class, compiled for one dialect.
class PlanClass {
 public:
  PlanClass() = default;
  PlanClass(const PlanClass&) = delete;
  PlanClass& operator=(const PlanClass&) = delete;

  std::string name;
  std::string fault;
  std::string refusal_message;
  std::optional<double> rollout_percent;
  engine::Target target;
  engine::UsageRule usage;
  std::shared_ptr<const PlanFunction> function;
  /// The conditions, in the order in which they decide. In a class that needs a device, the first
  /// asks whether there is one.
  std::vector<engine::Setting> conditions;
  /// The same but for that first one, split by what they read.
  std::vector<engine::Condition> on_host;
  std::vector<engine::Condition> on_device;
  /// Set when a build's needs were added to a class. Their conditions follow that class's.
  std::shared_ptr<const PlanClass> without_needs;
  std::uint64_t fingerprint = 0;
  bool draws_at_random = false;
};

}  // namespace hostfit
