#include <fmt/format.h>

#include <algorithm>

#include "compiling/build_conditions.hpp"
#include "engine/build_needs.hpp"
#include "facts/feature_reports.hpp"
#include "hardware/nvidia.hpp"
#include "model/platforms.hpp"

// Compares a class with what the files of a build in that class need.
namespace hostfit {
namespace engine {
namespace {

/// Whether real CPUs that have `had` all have `wanted` too.
bool brings(const FeatureReport& had, const FeatureReport& wanted) {
  for (const FeatureReport* each = &had; each != nullptr; each = each->builds_on) {
    const std::string& name = each->feature.word;
    const int level = name == "avx2" ? 3 : (name == "sse4_2" ? 2 : 0);
    if (each == &wanted || (wanted.level != 0 && wanted.level <= level)) return true;
  }
  return false;
}

double capability_number(const CudaCode& code) {
  return in_base_100(Version::of(code.architecture / 10, code.architecture % 10), 2);
}

class BuildLint {
 public:
  BuildLint(const PlanClass& rules, std::span<const Need> needs, BuildKnowledge knowledge)
      : rules_(rules),
        needs_(needs),
        knowledge_(knowledge),
        conditions_(build_conditions(rules.target, needs, "")) {}

  std::vector<LintFinding> run() {
    check_processor();
    const auto is_group = [](const Setting& each) { return each.tag->type == Type::group; };
    // What a function or a group of alternatives admits cannot be told from its parts.
    if (rules_.function || std::ranges::any_of(rules_.conditions, is_group)) return findings_;
    for (const Setting& condition : conditions_) check_looseness(condition);
    if (!missing_tags_.empty()) {
      const bool has_class = !rules_.name.empty();
      add(Severity::warning, "class-too-loose",
          fmt::format(
              "{} the files need {}; hostfit enforces that, but BOINC's scheduler would not",
              has_class ? "the class does not say that" : "no class says that",
              fmt::join(unsaid_, ", and ")),
          fmt::format("for that scheduler, {} {}",
                      has_class ? "add to the class" : "give the version a class with",
                      fmt::join(missing_tags_, "")));
    }
    if (knowledge_.is_complete) check_strictness();
    return findings_;
  }

 private:
  void add(Severity severity, std::string code, std::string message, std::string fix) {
    findings_.push_back({0, severity, std::move(code), {}, std::move(message), std::move(fix)});
  }

  [[nodiscard]] const Need* certain(NeedKind kind) const {
    const auto found = std::ranges::find_if(
        needs_, [&](const Need& need) { return need.kind == kind && need.certain; });
    return found == needs_.end() ? nullptr : &*found;
  }

  [[nodiscard]] double bound(const Unit& unit, Bound which) const {
    const Setting* const setting = bound_in(rules_, unit, which);
    return setting != nullptr ? setting->number : 0;
  }

  void check_processor() {
    if (rules_.function) return;
    const Target& target = rules_.target;
    const Need* cuda = certain(NeedKind::cuda_code);
    if (cuda == nullptr) cuda = certain(NeedKind::cuda_driver);
    if (cuda == nullptr) cuda = certain(NeedKind::cuda_version);
    const Need* const amd = certain(NeedKind::amd_code);
    const Need* const opencl = certain(NeedKind::opencl);
    const Need* const gpu = cuda != nullptr ? cuda : amd;
    const std::string fix = fmt::format("give it a class with <gpu_type>{}</gpu_type>",
                                        cuda != nullptr ? "nvidia" : "amd");
    const bool suits_cards = (cuda != nullptr && target.is_for(Vendor::nvidia)) ||
                             (amd != nullptr && target.is_for(Vendor::amd)) ||
                             (target.opencl && opencl != nullptr);
    if (gpu != nullptr && !target.is_gpu()) {
      add(Severity::error, "gpu-program-in-cpu-class",
          fmt::format("{} is a GPU program, which needs {}, but it is sent as CPU work", gpu->file,
                      to_string(*gpu)),
          fix);
    } else if (gpu != nullptr && target.kind == Target::Kind::vendor && !suits_cards) {
      add(Severity::error, "wrong-gpu",
          fmt::format("{} needs {}, but the class is for another maker's cards", gpu->file,
                      to_string(*gpu)),
          fix);
    } else if (opencl != nullptr && target.kind == Target::Kind::cpu) {
      add(Severity::error, "gpu-program-in-cpu-class",
          fmt::format("{} cannot start without OpenCL, but it is sent as plain CPU work",
                      opencl->file),
          "give it a class with <opencl/>, and with a <gpu_type> if it is for a GPU");
    }
  }

  [[nodiscard]] bool class_asks_for(const FeatureReport& wanted) const {
    if (wanted.level != 0 && bound(units::x86_64_level, Bound::least) >= wanted.level) return true;
    return std::ranges::any_of(rules_.conditions, [&](const Setting& each) {
      const FeatureReport* const asked = feature_asked_by(each);
      return asked != nullptr && brings(*asked, wanted);
    });
  }

  static const FeatureReport* feature_asked_by(const Setting& condition) {
    if (condition.tag->name == tags::stock_pni) return find_feature_report("pni");
    if (condition.tag->name != tags::cpu_feature) return nullptr;
    return find_feature_report(standard_spelling(condition.text));
  }

  void paste(const Setting& condition, std::string tags) {
    unsaid_.push_back(condition.text);
    missing_tags_.push_back(std::move(tags));
  }

  static std::string number_tag(std::string_view name, double number) {
    return fmt::format("<{0}>{1:.0f}</{0}>", name, number);
  }

  void check_looseness(const Setting& condition) {
    const std::string_view name = condition.tag->name;
    const bool is_too_low = condition.tag->check.bound == Bound::least &&
                            bound(*condition.tag->unit, Bound::least) < condition.number;
    if (name == tags::build_cpu_feature) check_feature(condition);
    if (name == tags::build_cuda_code) check_cards(condition);
    if (name == tags::build_cuda) paste(condition, "<cuda/>");
    if (name == tags::build_opencl) paste(condition, "<opencl/>");
    if (name == tags::build_cuda_version && is_too_low && !has_driver_for(condition)) {
      paste(condition, number_tag("min_cuda_version", condition.number));
    }
    if (!is_too_low || !knowledge_.minds_systems) return;
    // Hardly a host is left that lacks glibc 2.12, Windows 7 or OS X 10.9.
    if (name == tags::build_glibc && condition.number > 212) {
      paste(condition, number_tag("min_libc_version", condition.number));
    }
    if ((name == tags::build_windows && condition.number > windows_7_number) ||
        (name == tags::build_macos && condition.number > 130000)) {
      paste(condition, number_tag("min_os_version", condition.number));
    }
  }

  [[nodiscard]] bool has_driver_for(const Setting& cuda) const {
    const auto line = nvidia::least_line_for_cuda(units::cuda_version.unpack(cuda.number));
    return line && bound(units::driver_number, Bound::least) >= 100.0 * *line;
  }

  /// BOINC's scheduler refuses a host that does not list a feature, so only the telling are named.
  void check_feature(const Setting& condition) {
    const FeatureReport* const wanted = condition.feature_report;
    if (wanted == nullptr) return;
    const FeatureReport* const listed = nearest_listed(wanted);
    if (listed == nullptr || class_asks_for(*listed)) return;
    const bool comes_with_another = std::ranges::any_of(conditions_, [&](const Setting& other) {
      return other.feature_report != nullptr && other.feature_report != wanted &&
             brings(*other.feature_report, *wanted);
    });
    std::string tag = fmt::format("<cpu_feature>{}</cpu_feature>", listed->feature.word);
    if (comes_with_another || std::ranges::count(missing_tags_, tag) > 0) return;
    paste(condition, std::move(tag));
  }

  /// A class that asked Macs for a feature that they never list would refuse them all.
  [[nodiscard]] const FeatureReport* nearest_listed(const FeatureReport* feature) const {
    const Need* const machine = certain(NeedKind::machine);
    if (machine == nullptr || traits_of_platform(machine->value).os != Os::macos) return feature;
    while (feature != nullptr && !feature->is_listed_by_macs) feature = feature->builds_on;
    return feature;
  }

  void check_cards(const Setting& condition) {
    const auto [first, last] =
        std::ranges::minmax(condition.cuda_codes, {}, &CudaCode::architecture);
    std::string tags;
    if (bound(units::compute_capability, Bound::least) < capability_number(first)) {
      tags = number_tag("min_nvidia_compcap", capability_number(first));
    }
    const bool has_no_end = std::ranges::any_of(condition.cuda_codes, [](const CudaCode& code) {
      return code.is_ptx && code.reach == CudaCode::Reach::usual;
    });
    const double highest = in_base_100(Version::of(last.architecture / 10, 99), 2);
    const double most = bound(units::compute_capability, Bound::most);
    if (!has_no_end && (most == 0 || most > highest))
      tags += number_tag("max_nvidia_compcap", highest);
    if (!tags.empty()) paste(condition, std::move(tags));
  }

  void too_strict(const Setting& asked, const std::string& needed) {
    add(Severity::warning, "class-too-strict",
        fmt::format("the class asks for {}, but {}", requirement_of(asked), needed),
        fmt::format("lower or remove <{}>, unless it is meant to keep such hosts away",
                    asked.tag->shown()));
  }

  [[nodiscard]] bool files_use(const auto& is_wanted) const {
    return std::ranges::any_of(needs_, [&](const Need& need) {
      const FeatureReport* const used =
          need.kind == NeedKind::cpu_feature ? find_feature_report(need.value) : nullptr;
      return used != nullptr && is_wanted(*used);
    });
  }

  /// The highest version that any need of the kind names, be it only possible.
  [[nodiscard]] Version highest(NeedKind kind) const {
    Version version;
    for (const Need& need : needs_) {
      if (need.kind == kind) version = std::max(version, version_in(need));
    }
    return version;
  }

  void check_strictness() {
    for (const Setting& asked : rules_.conditions) {
      if (!asked.tag->stands_in_a_class()) continue;
      const Unit* const unit = asked.tag->check.bound == Bound::least ? asked.tag->unit : nullptr;
      const FeatureReport* const feature = feature_asked_by(asked);
      if (feature != nullptr && feature->level != 1 &&
          !files_use([&](const FeatureReport& used) { return brings(used, *feature); })) {
        too_strict(asked, "the files hold no such instruction");
      } else if (unit == &units::x86_64_level && asked.number > 1 &&
                 !files_use(
                     [&](const FeatureReport& used) { return used.level >= asked.number; })) {
        too_strict(asked, "the files hold no instruction of that level");
      } else if (unit == &units::libc_version) {
        check_libc_bound(asked);
      } else if (unit == &units::compute_capability || unit == &units::cuda_version) {
        check_cuda_bound(asked);
      }
    }
  }

  void check_libc_bound(const Setting& asked) {
    const Version glibc = highest(NeedKind::glibc);
    // A bound on glibc is also the only way to ask for a system with a later libstdc++.
    if (asked.number <= in_base_100(glibc, 2) ||
        highest(NeedKind::libstdcxx) > Version::of(3, 4, 19) || rules_.usage.in_virtualbox) {
      return;
    }
    too_strict(asked, glibc == Version{} ? "the files need no glibc"
                                         : "the files need only " + to_string(glibc));
  }

  void check_cuda_bound(const Setting& asked) {
    const auto kernels =
        std::ranges::find(conditions_, &tag_named(tags::build_cuda_code), &Setting::tag);
    if (kernels == conditions_.end()) return;
    if (asked.tag->unit == &units::compute_capability) {
      const CudaCode first = std::ranges::min(kernels->cuda_codes, {}, &CudaCode::architecture);
      if (asked.number > capability_number(first))
        too_strict(asked, "the files run on " + kernels->text);
      return;
    }
    // Features of a later minor version may need its driver, so only the major one is compared.
    const Version runtime = highest(NeedKind::cuda_version);
    if (runtime != Version{} &&
        units::cuda_version.unpack(asked.number).parts[0] > runtime.parts[0]) {
      too_strict(asked, "the files need only CUDA " + to_string(runtime));
    }
  }

  const PlanClass& rules_;
  std::span<const Need> needs_;
  BuildKnowledge knowledge_;
  std::vector<Setting> conditions_;
  std::vector<std::string> unsaid_;
  std::vector<std::string> missing_tags_;
  std::vector<LintFinding> findings_;
};

}  // namespace
}  // namespace engine

std::vector<LintFinding> lint_class_of_build(const PlanClass* rules, std::span<const Need> needs,
                                             BuildKnowledge knowledge) {
  const PlanClass no_class{};
  if (rules != nullptr && rules->without_needs) rules = rules->without_needs.get();
  if (rules != nullptr && !rules->fault.empty()) return {};
  return engine::BuildLint(rules != nullptr ? *rules : no_class, needs, knowledge).run();
}

}  // namespace hostfit
