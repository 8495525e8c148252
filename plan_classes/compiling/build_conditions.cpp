#include "compiling/build_conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>
#include <tuple>
#include <utility>

#include "compiling/compile.hpp"
#include "engine/build_needs.hpp"
#include "engine/surveyed.hpp"
#include "facts/feature_reports.hpp"
#include "formats/survey_report.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

/// "compute capability 6.x, or 8.6 or later".
std::string capabilities_of(const std::vector<CudaCode>& codes) {
  std::set<CudaCode, decltype([](const CudaCode& a, const CudaCode& b) {
             return std::tuple(a.architecture, !a.is_ptx, a.reach) <
                    std::tuple(b.architecture, !b.is_ptx, b.reach);
           })>
      ordered(codes.begin(), codes.end());
  std::vector<std::string> ranges;
  std::uint32_t covered_major = 0;
  for (const CudaCode& code : ordered) {
    const std::uint32_t major = code.architecture / 10;
    const std::uint32_t minor = code.architecture % 10;
    if (code.is_ptx && code.reach == CudaCode::Reach::usual) {
      ranges.push_back(major == covered_major ? fmt::format("{}.0 or later", major + 1)
                                              : fmt::format("{}.{} or later", major, minor));
      break;
    }
    if (major == covered_major) continue;
    if (code.reach == CudaCode::Reach::exact) {
      ranges.push_back(fmt::format("{}.{}", major, minor));
    } else {
      ranges.push_back(minor == 0 ? fmt::format("{}.x", major)
                                  : fmt::format("{0}.{1} to {0}.9", major, minor));
      covered_major = major;
    }
  }
  ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
  return fmt::format("compute capability {}", fmt::join(ranges, " or "));
}

class ConditionMaker {
 public:
  ConditionMaker(const Target& target, std::span<const Need> needs, std::string_view platform)
      : target_(target), needs_(needs), platform_(platform) {
    for (const Need& need : needs) {
      if (need.certain) add(need);
    }
  }

  std::vector<Setting> take() {
    std::ranges::stable_sort(made_, {}, [](const Setting& each) { return rank_of(*each.tag); });
    return std::move(made_);
  }

 private:
  Setting& make(TagName tag, std::string words, double number = 0) {
    return made_.emplace_back(
        Setting{.tag = &tag_named(tag), .text = std::move(words), .number = number});
  }

  [[nodiscard]] bool mentions(NeedKind kind) const {
    return std::ranges::count(needs_, kind, &Need::kind) > 0;
  }

  [[nodiscard]] bool may_be_for(Vendor maker) const {
    return target_.is_gpu() && (target_.kind != Target::Kind::vendor || target_.vendor == maker);
  }

  /// A program that has both takes the interface that its class asks for.
  [[nodiscard]] bool runs_through_opencl() const {
    return target_.reads_opencl_driver() && mentions(NeedKind::opencl);
  }
  [[nodiscard]] bool runs_through_cuda() const {
    return may_be_for(Vendor::nvidia) && !runs_through_opencl();
  }

  void add(const Need& need) {
    const Version version = version_in(need);
    const std::string words = to_string(need);
    switch (need.kind) {
      case NeedKind::whole_file:
        make(tags::build_file, words);
        return;
      case NeedKind::machine:
        return add_machine(need);
      case NeedKind::glibc:
        make(tags::build_glibc, words, in_base_100(version, 2));
        return;
      case NeedKind::musl:
        make(tags::build_musl, words);
        return;
      case NeedKind::windows:
        make(tags::build_windows, words, Unit{.weights = {1e8, 1e6, 100}}.pack(version));
        return;
      case NeedKind::macos:
        make(tags::build_macos, words, 1e4 * darwin_of_macos(version));
        return;
      case NeedKind::cpu_feature:
        make(tags::build_cpu_feature, words).feature =
            Feature::named(need.value, Dialect::corrected);
        made_.back().feature_report = find_feature_report(need.value);
        return;
      case NeedKind::library:
        return add_library(need, need.value);
      case NeedKind::libstdcxx:
        return add_library(need, std::string(libstdcxx_prefix) + need.value);
      default:
        return add_for_gpu(need);
    }
  }

  /// A survey looks only where the system does, and for a program of the folder's own platform.
  void add_library(const Need& need, const std::string& name) {
    const auto is_sought_elsewhere = [&](const Need& other) {
      return other.has_own_folders || (other.kind == NeedKind::machine &&
                                       platform_fit(other.value, platform_) != PlatformFit::native);
    };
    if (!is_plain_library_name(name) || std::ranges::any_of(needs_, is_sought_elsewhere)) return;
    Setting& setting = make(tags::build_library, to_string(need));
    setting.members = {{.tag = setting.tag, .text = name},
                       {.tag = setting.tag, .text = std::string(platform_)}};
  }

  /// Only a host of the folder's platform is asked, so a build that may run there needs no check.
  void add_machine(const Need& need) {
    const std::vector<std::string_view> images = split_words(need.value);
    const auto may_run = [&](auto image) {
      return platform_fit(image, platform_) != PlatformFit::never;
    };
    if (std::ranges::any_of(images, may_run)) return;
    Setting& setting = make(tags::build_machine, to_string(need));
    for (const std::string_view image : images) {
      setting.members.push_back({.tag = setting.tag, .text = std::string(image)});
    }
  }

  void add_for_gpu(const Need& need) {
    if (need.kind == NeedKind::cuda_driver && !may_be_for(Vendor::nvidia)) {
      make(tags::build_nvidia_driver, to_string(need));
    } else if (need.kind == NeedKind::opencl && target_.is_gpu() && !target_.opencl &&
               !mentions(NeedKind::cuda_driver) && !mentions(NeedKind::cuda_version) &&
               !mentions(NeedKind::cuda_code) && !mentions(NeedKind::amd_code)) {
      make(tags::build_opencl, to_string(need));
    } else if (need.kind == NeedKind::amd_code && may_be_for(Vendor::amd) &&
               !runs_through_opencl()) {
      add_amd_code(need);
    } else if (runs_through_cuda()) {
      add_for_cuda(need);
    }
  }

  void add_for_cuda(const Need& need) {
    if (need.kind != NeedKind::cuda_driver && need.kind != NeedKind::cuda_version &&
        need.kind != NeedKind::cuda_code) {
      return;
    }
    if (!target_.cuda && !std::exchange(asks_for_cuda_, true)) make(tags::build_cuda, "CUDA");
    if (need.kind == NeedKind::cuda_version) {
      runtime_ = version_in(need);
      make(tags::build_cuda_version, to_string(need), units::cuda_version.pack(runtime_));
    }
    if (need.kind == NeedKind::cuda_code) add_cuda_code(need);
  }

  void add_cuda_code(const Need& need) {
    std::vector<CudaCode> codes;
    std::optional<Version> compiler;
    for (const std::string_view word : split_words(need.value)) {
      const std::optional<CudaCode> code = CudaCode::parse(word);
      if (!code) return;
      codes.push_back(*code);
      if (code->is_ptx) compiler = std::min(compiler.value_or(code->compiler), code->compiler);
    }
    if (codes.empty()) return;
    make(tags::build_cuda_code, capabilities_of(codes)).cuda_codes = codes;
    if (!compiler || *compiler <= runtime_) return;
    make(tags::build_ptx,
         fmt::format("a driver for CUDA {} where it must compile its PTX", to_string(*compiler)),
         units::cuda_version.pack(*compiler))
        .cuda_codes = std::move(codes);
  }

  void add_amd_code(const Need& need) {
    const std::vector<std::string_view> words = split_words(need.value);
    std::vector<AmdCode> codes;
    for (const std::string_view word : words) {
      const std::optional<AmdCode> code = AmdCode::parse(word);
      if (!code) return;
      codes.push_back(*code);
    }
    make(tags::build_amd_code, fmt::format("the chip {}", fmt::join(words, " or "))).amd_codes =
        std::move(codes);
  }

  const Target& target_;
  std::span<const Need> needs_;
  std::string_view platform_;
  std::vector<Setting> made_;
  bool asks_for_cuda_ = false;
  Version runtime_;
};

/// Whether the class refuses every host that the condition would.
bool is_already_asked(const Setting& condition, const PlanClass& rules) {
  if (condition.tag->name == tags::build_cpu_feature) {
    return std::ranges::any_of(rules.conditions, [&](const Setting& each) {
      return each.tag->name == tags::cpu_feature && each.feature.bit &&
             each.feature.bit == condition.feature.bit;
    });
  }
  if (condition.tag->check.bound != Bound::least) return false;
  const Setting* const least = bound_in(rules, *condition.tag->unit, Bound::least);
  return least != nullptr && least->number >= condition.number;
}

}  // namespace

std::vector<Setting> build_conditions(const Target& target, std::span<const Need> needs,
                                      std::string_view platform) {
  return ConditionMaker(target, needs, platform).take();
}

const Setting* bound_in(const PlanClass& rules, const Unit& unit, Bound bound) {
  const Setting* tightest = nullptr;
  for (const Setting& each : rules.conditions) {
    if (each.tag->unit != &unit || each.tag->check.bound != bound ||
        each.tag->name == tags::wsl_libc) {
      continue;
    }
    if (tightest == nullptr || (each.number > tightest->number) == (bound == Bound::least)) {
      tightest = &each;
    }
  }
  return tightest;
}

}  // namespace engine

std::shared_ptr<const PlanClass> with_needs(std::shared_ptr<const PlanClass> rules,
                                            std::span<const Need> needs,
                                            std::string_view platform) {
  std::shared_ptr<const PlanClass> base = rules ? rules : std::make_shared<const PlanClass>();
  if (!base->fault.empty()) return rules;
  std::vector<engine::Setting> more = engine::build_conditions(base->target, needs, platform);
  std::erase_if(more,
                [&](const engine::Setting& each) { return engine::is_already_asked(each, *base); });
  if (more.empty()) return rules;
  return engine::extended(std::move(base), std::move(more));
}

bool can_be_enforced(NeedKind kind) {
  return kind != NeedKind::libstdcxx && kind != NeedKind::library && kind != NeedKind::interpreter;
}

std::vector<std::string_view> libraries_judged_by(const PlanClass& rules) {
  std::vector<std::string_view> names;
  for (const engine::Setting& each : std::span(rules.conditions).last(count_of_needs(rules))) {
    if (each.tag->name == engine::tags::build_library) names.emplace_back(each.members[0].text);
  }
  return names;
}

std::size_t count_of_needs(const PlanClass& rules) {
  return rules.without_needs ? rules.conditions.size() - rules.without_needs->conditions.size() : 0;
}

std::optional<std::size_t> first_lacking_need(const PlanClass& rules, const HostFacts& facts,
                                              const Context& context) {
  const auto& base = rules.without_needs;
  if (!base || evaluate(*base, facts, context).outcome != Outcome::pass) return std::nullopt;
  // Of several cards, the nearest may fail the class while the one that passes it fails a need.
  const std::uint64_t failed =
      assess(rules, facts, context).failed >> std::min<std::size_t>(base->conditions.size(), 63);
  const std::size_t last = count_of_needs(rules) - 1;
  return std::min<std::size_t>(std::countr_zero(failed), last);
}

bool only_build_refuses(const PlanClass& rules, const HostFacts& facts, const Context& context) {
  return rules.without_needs &&
         evaluate(*rules.without_needs, facts, context).outcome != Outcome::fail;
}

}  // namespace hostfit
