#include <fmt/core.h>

#include <algorithm>

#include "compiling/compile.hpp"
#include "engine/exporting.hpp"
#include "judging/usage.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

/// BOINC's `<nthreads_cmdline/>` gives these very words.
constexpr std::string_view threads_words = "--nthreads {ncpus}";

bool is_left_to_boinc(const Setting& condition) {
  return std::ranges::any_of(account_tags(), [&](const Tag& tag) { return &tag == condition.tag; });
}

/// BOINC has no groups, and inside one hostfit can only draw the random number itself.
const Setting* grouped_for_boinc(const Setting& group) {
  for (const Setting& member : group.members) {
    if (is_left_to_boinc(member) && member.tag->name != tags::infeasible_random) return &member;
    if (const Setting* const deeper = grouped_for_boinc(member)) return deeper;
  }
  return nullptr;
}

std::optional<ExportLimit> why_not_exportable(const PlanClass& plan_class) {
  if (!plan_class.fault.empty()) {
    return ExportLimit{fmt::format("cannot be exported ({})", plan_class.fault),
                       "mend or define it in the class file, even if it is C++ code in "
                       "BOINC's scheduler, since the exported file would hide that code"};
  }
  if (plan_class.function) {
    return ExportLimit{"cannot be exported, because a C++ function works out its usage",
                       "define it in the class file"};
  }
  for (const Setting& condition : plan_class.conditions) {
    const Setting* const member =
        is_left_to_boinc(condition) ? nullptr : grouped_for_boinc(condition);
    if (member == nullptr) continue;
    return ExportLimit{fmt::format("cannot be exported, because only BOINC can judge <{}>, and it "
                                   "knows no <{}>",
                                   member->tag->name, condition.tag->name),
                       "move that tag out of the group, or make a class for each alternative"};
  }
  return std::nullopt;
}

bool boinc_tells_threads(const UsageRule& rule) {
  const std::string_view words = rule.cmdline;
  return rule.kind == UsageRule::Kind::cpu && !rule.nthreads_cmdline &&
         !rule.cmdline_needs_acceleration && words.starts_with(threads_words) &&
         (words.size() == threads_words.size() || words[threads_words.size()] == ' ');
}

/// BOINC's built-in GPU classes report the whole card's peak speed, on which credit depends, and
/// a class in its file reports the scaled one. With these figures the scale is 1, and the CPU
/// share and the projected speed come out as before.
UsageRule with_whole_peak(UsageRule rule) {
  const double turns = (rule.peak_scale * rule.cpu_frac) + 1 - rule.cpu_frac;
  rule.cpu_frac *= rule.peak_scale / turns;
  rule.projected_scale *= rule.peak_scale / turns;
  rule.peak_scale = 1;
  return rule;
}

class Exporter {
 public:
  explicit Exporter(const PlanClass& plan_class) : class_(plan_class) {}

  ExportedClass run() {
    result_.element = "    <plan_class>\n";
    add_text(tags::name, class_.name);
    add_text(tags::cpu_feature, mark_of(class_.name));
    for (const Setting& condition : class_.conditions) {
      if (is_left_to_boinc(condition)) add_condition(condition);
    }
    const bool is_stock = class_.usage.kind == UsageRule::Kind::stock_gpu;
    const UsageRule rule = is_stock ? with_whole_peak(class_.usage) : class_.usage;
    if (class_.target.is_gpu()) {
      add_gpu_type();
      add_gpu_usage(rule);
    } else {
      add_cpu_usage(rule);
    }
    add_number(tags::avg_ncpus, rule.avg_ncpus, 0);
    add_number(tags::projected_flops_scale, rule.projected_scale, 1);
    result_.element += "    </plan_class>\n";
    return std::move(result_);
  }

 private:
  void add_text(std::string_view tag, std::string_view text) {
    result_.element += fmt::format("        <{0}>{1}</{0}>\n", tag, xml::escape(text));
  }
  void add_number(std::string_view tag, double number, double by_default) {
    if (number != by_default) add_text(tag, fmt::format("{:.15g}", number));
  }
  void add_flag(std::string_view tag, bool is_on = true) {
    if (is_on) result_.element += fmt::format("        <{}/>\n", tag);
  }

  void add_condition(const Setting& condition) {
    if (condition.tag->name != tags::project_preference) {
      add_number(condition.tag->name, condition.number, 0);
      return;
    }
    add_text(tags::project_prefs_tag, condition.text);
    add_text(tags::project_prefs_regex, condition.members.front().text);
    add_flag(tags::project_prefs_default_true, condition.number != 0);
  }

  void add_cpu_usage(const UsageRule& rule) {
    // BOINC gives a virtual machine one CPU where the host cannot accelerate it.
    if (rule.in_virtualbox && rule.max_threads > 1) {
      add_flag(tags::virtualbox);
      add_flag(tags::is64bit, std::ranges::any_of(class_.conditions, [](const Setting& each) {
                 return each.tag->name == tags::platform_width && each.number != 0;
               }));
    }
    add_number(tags::max_threads, rule.max_threads, 1);
    add_number(tags::mem_usage_base_mb, rule.memory_base / mebibyte, 0);
    add_number(tags::mem_usage_per_cpu_mb, rule.memory_per_cpu / mebibyte, 0);
    add_flag(tags::nthreads_cmdline, rule.nthreads_cmdline || boinc_tells_threads(rule));
  }

  void add_gpu_type() {
    const Target& target = class_.target;
    // Only under a resource's own name does BOINC reserve the card.
    if (find_resource(target.resource) != nullptr) {
      add_text(tags::gpu_type, target.resource);
      return;
    }
    add_text(target.regex ? tags::gpu_type_regex : tags::gpu_type, target.type);
    result_.limits.push_back(
        {"is for a coprocessor that BOINC's scheduler finds by its type's name, so it sends the "
         "jobs as CPU jobs and reserves no device",
         "if the device is a GPU of NVIDIA, AMD, Intel or Apple, name its maker in <gpu_type>"});
  }

  void add_gpu_usage(const UsageRule& rule) {
    if (rule.ngpus < 0) {
      // Without this flag BOINC knows the memory of NVIDIA's cards alone, and divides by 0.
      add_flag(tags::opencl, class_.target.resource != nvidia_resource);
      result_.limits.push_back(
          {"has a negative <ngpus>, for which BOINC's scheduler gives one job nearly all the card",
           "write the share that a job takes, such as <ngpus>0.25</ngpus>"});
    }
    const UsageRule usual;
    add_number(tags::ngpus, rule.ngpus, usual.ngpus);
    if (!rule.utilization_preference.empty()) {
      add_text(tags::gpu_utilization_tag, rule.utilization_preference);
    }
    add_number(tags::cpu_frac, rule.cpu_frac, usual.cpu_frac);
    add_number(tags::gpu_peak_flops_scale, rule.peak_scale, usual.peak_scale);
    add_number(tags::gpu_ram_used_mb, rule.gpu_ram / mebibyte, 0);
  }

  const PlanClass& class_;
  ExportedClass result_;
};

}  // namespace
}  // namespace engine

ExportedClass export_class(const PlanClass& plan_class) {
  if (std::optional<ExportLimit> limit = engine::why_not_exportable(plan_class)) {
    return {.limits = {std::move(*limit)}};
  }
  return engine::Exporter(plan_class).run();
}

std::shared_ptr<const PlanClass> hostfit_part_of(std::shared_ptr<const PlanClass> plan_class) {
  if (std::ranges::none_of(plan_class->conditions, engine::is_left_to_boinc)) return plan_class;
  return engine::reduced(*plan_class, engine::is_left_to_boinc);
}

std::string words_beyond_boinc(const PlanClass& plan_class, const Verdict& verdict) {
  const engine::UsageRule& rule = plan_class.usage;
  if (verdict.outcome != Outcome::pass) return {};
  if (rule.cmdline_needs_acceleration && verdict.unaccelerated_vm) return {};
  std::string_view words = rule.cmdline;
  if (engine::boinc_tells_threads(rule)) words.remove_prefix(engine::threads_words.size());
  return engine::filled_in(trim(words), verdict);
}

bool keeps_cpu_driver_to_itself(const PlanClass& plan_class) {
  const auto names_one_driver = [](const engine::Setting& condition) {
    return condition.tag->name == engine::tags::opencl_driver && condition.drivers.size() == 1;
  };
  return plan_class.target.kind == engine::Target::Kind::opencl_cpu &&
         std::ranges::none_of(plan_class.conditions, names_one_driver) &&
         !contains(plan_class.usage.cmdline, "{opencl_driver}");
}

}  // namespace hostfit
