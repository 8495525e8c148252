// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"
#include "hostfit/plan_classes/context.hpp"

namespace hostfit {

class PlanClass;

namespace engine {
struct Facts;
struct Access;
}  // namespace engine

/// The largest plan class file that is read.
inline constexpr std::size_t max_class_file_bytes = std::size_t{4} << 20U;

/// A file's classes together with the stock ones. Immutable, cheap to copy, and safe to share.
class ClassSet {
 public:
  static ClassSet stock(Dialect dialect);
  /// A faulty class is kept, refuses every host, and is listed in `faults`. Throws `InputError`
  /// only when the text is no plan class file at all.
  static ClassSet read(std::string_view text, std::string_view file, Dialect dialect);

  /// Never null: an unknown name gives a class that refuses every host and says why.
  /// Look a name up once, and keep the result.
  [[nodiscard]] std::shared_ptr<const PlanClass> find(std::string_view name) const;
  /// The file's classes in order, or the everyday stock ones when there is no file.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] const std::vector<Diagnostic>& faults() const;

 private:
  struct Contents;

  std::shared_ptr<const Contents> contents_;
};

/// What conditions read, derived once for each host. The host must outlive it.
class HostFacts {
 public:
  HostFacts(const Host& host, Dialect dialect, const Settings& settings = {});
  HostFacts(HostFacts&& other) noexcept;
  ~HostFacts();

  [[nodiscard]] const Host& host() const;
  /// "cpu", then each other resource that the host has, once.
  [[nodiscard]] std::vector<std::string_view> resources() const;
  /// The peak speed of the resource's best device; for "cpu", of all usable CPUs together.
  [[nodiscard]] Flops peak_flops(std::string_view resource) const;
  /// The speed of one CPU, or the fleet's median when the host gives none that can be believed.
  [[nodiscard]] Flops cpu_speed() const;
  /// How many CPUs a job may use, within the volunteer's and the server's limits.
  [[nodiscard]] std::uint32_t usable_cpus(const Context& context) const;

 private:
  friend struct engine::Access;

  std::unique_ptr<const engine::Facts> derived_;
};

enum class Outcome {
  pass,
  fail,
  unknown,  ///< Nothing fails, but this kind of source never carries a needed fact.
};

/// What one job takes from the host, and how fast it is expected to run.
struct Usage {
  std::string_view resource = "cpu";  ///< Lives as long as the host.
  double avg_ncpus = 0;
  double gpu_usage = 0;
  Bytes gpu_ram;
  Bytes mem_usage;
  Flops projected_flops;
  Flops peak_flops;
};

/// The members after `outcome` are set on a pass. The pointers lead into the host.
struct Verdict {
  Outcome outcome = Outcome::fail;
  Usage usage;
  const Gpu* gpu = nullptr;              ///< The best GPU that passed.
  const OpenclDevice* opencl = nullptr;  ///< The driver and device to use, for an OpenCL class.
  bool unaccelerated_vm = false;         ///< VirtualBox gets one CPU, for want of VT-x or AMD-V.
};

/// Builds no text and allocates nothing, apart from the C library's work on a text that a regex
/// meets for the first time.
Verdict evaluate(const PlanClass& plan_class, const HostFacts& facts, const Context& context);

/// The command line that a passing verdict gives the app.
std::string command_line(const PlanClass& plan_class, const Verdict& verdict);

/// The names of all devices that pass, the chosen one first.
std::vector<std::string> passing_devices(const PlanClass& plan_class, const HostFacts& facts,
                                         const Context& context);

/// The resource that the class would use on this host, whether or not the host passes.
std::string_view resource_of(const PlanClass& plan_class, const HostFacts& facts);

struct Reason {
  std::string tag;  ///< The condition, such as "min_gpu_ram_mb".
  std::string message;

  bool operator==(const Reason&) const = default;
};

/// Every condition that fails or is unknown, the deciding one first. Empty on a pass.
std::vector<Reason> reasons(const PlanClass& plan_class, const HostFacts& facts,
                            const Context& context);

/// What the volunteer could change to pass, checked on the changed host. Empty when nothing would.
std::string way_out(const PlanClass& plan_class, const HostFacts& facts, const Context& context);

}  // namespace hostfit
