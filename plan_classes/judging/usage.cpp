#include "judging/usage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judging/candidates.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

bool sizes_memory(const UsageRule& rule, bool unaccelerated_vm) {
  return rule.memory_per_cpu != Bytes{} && rule.avg_ncpus == 0 && !unaccelerated_vm;
}

void add_cpu_usage(const Subject& subject, Verdict& verdict) {
  const UsageRule& rule = subject.plan_class.usage;
  Usage& usage = verdict.usage;
  verdict.unaccelerated_vm = is_unaccelerated_vm(rule, subject.facts);
  if (rule.avg_ncpus != 0) {
    usage.avg_ncpus = rule.avg_ncpus;
  } else if (verdict.unaccelerated_vm) {
    usage.avg_ncpus = 1;
  } else {
    usage.avg_ncpus =
        std::min<double>(rule.max_threads, usable_cpus(subject.facts, subject.context));
  }
  if (sizes_memory(rule, verdict.unaccelerated_vm)) {
    const Bytes room = subject.facts.memory.value * mebibyte - rule.memory_base;
    usage.avg_ncpus = std::min(usage.avg_ncpus, std::trunc(room / rule.memory_per_cpu));
    usage.mem_usage = rule.memory_base + rule.memory_per_cpu * usage.avg_ncpus;
  }
  usage.peak_flops = subject.facts.cpu_speed * usage.avg_ncpus;
  const double driver_speed = subject.device != nullptr ? subject.device->relative_speed : 1;
  usage.projected_flops = usage.peak_flops * rule.projected_scale * driver_speed;
}

double gpu_share(const Subject& subject) {
  const UsageRule& rule = subject.plan_class.usage;
  if (rule.ngpus < 0) {
    const Bytes card = memory_of(*subject.device, subject.plan_class.target).value * mebibyte;
    const double jobs = rule.fills_as_boinc ? std::floor(card / rule.gpu_ram) : 1;
    return jobs * rule.gpu_ram / card;
  }
  double utilization = 0;
  if (!rule.utilization_preference.empty()) {
    const ProjectPreferences& preferences = subject.context.project_preferences;
    const auto found = preferences.find(rule.utilization_preference);
    if (found != preferences.end()) utilization = parse_real(found->second).value_or(0);
  }
  const bool set = std::isfinite(utilization) && utilization > 0;
  return (rule.ngpus > 0 ? rule.ngpus : 1) * (set ? utilization : 1);
}

void add_gpu_usage(const Subject& subject, Usage& usage) {
  const UsageRule& rule = subject.plan_class.usage;
  const bool stock = rule.kind == UsageRule::Kind::stock_gpu;
  const Device& device = *subject.device;
  const double share = gpu_share(subject);
  const double card = stock ? device.stock_peak_flops.value : device.peak_flops.value;

  // A job does part of its work on the CPU and the rest on the GPU, in turn.
  const double gpu = rule.peak_scale * share * card;
  const double cpu = subject.facts.cpu_speed.value;
  const double turns = rule.cpu_frac * gpu + (1 - rule.cpu_frac) * cpu;
  usage.projected_flops = Flops{cpu * gpu / turns * rule.projected_scale};
  usage.avg_ncpus = rule.avg_ncpus != 0 ? rule.avg_ncpus : rule.cpu_frac * gpu / turns;
  usage.peak_flops = Flops{(stock ? share * card : gpu) + usage.avg_ncpus * cpu};
  usage.gpu_ram = rule.gpu_ram;

  const std::string_view resource = subject.plan_class.target.resource;
  usage.resource = resource.empty() ? device.resource : resource;
  usage.gpu_usage = resource == cpu_resource ? 0 : share;
}

std::string thread_count(const Verdict& verdict) {
  return fmt::format("{:.0f}", std::max(1.0, std::trunc(verdict.usage.avg_ncpus)));
}

std::string driver_name(const Verdict& verdict) {
  return std::string(to_string(verdict.opencl ? driver_of(*verdict.opencl) : Driver::other));
}

std::string device_index(const Verdict& verdict) {
  return std::to_string(verdict.opencl != nullptr ? verdict.opencl->device_index.value_or(0) : 0);
}

std::string device_uuid(const Verdict& verdict) {
  std::string uuid = verdict.gpu != nullptr ? verdict.gpu->uuid : "";
  if (uuid.empty() && verdict.opencl != nullptr) uuid = verdict.opencl->uuid;
  // It comes from the host, and must stay one argument that is no option.
  const bool is_plain = uuid.find_first_not_of("0123456789abcdefABCDEF-GPU") == std::string::npos;
  return is_plain && !uuid.empty() && uuid.front() != '-' ? uuid : "unknown";
}

/// `own` is the class's `<cmdline>`.
std::string arguments(const UsageRule& rule, bool unaccelerated_vm, std::string_view memory,
                      std::string_view threads, std::string_view own) {
  std::string text;
  // BOINC starts each of its own pieces with a space.
  if (sizes_memory(rule, unaccelerated_vm)) text.append(" --memory_size_mb ").append(memory);
  if (rule.nthreads_cmdline) text.append(" --nthreads ").append(threads);
  if (own.empty() || (rule.cmdline_needs_acceleration && unaccelerated_vm)) return text;
  return text.append(text.empty() ? "" : " ").append(own);
}

}  // namespace

const std::array<Placeholder, 4> placeholders{{
    {"{ncpus}", false, thread_count},
    {"{opencl_driver}", true, driver_name},
    {"{opencl_device}", true, device_index},
    {"{device_uuid}", false, device_uuid},
}};

std::string filled_in(std::string_view pattern, const Verdict& verdict) {
  std::string text;
  while (!pattern.empty()) {
    const auto* const found = std::ranges::find_if(
        placeholders, [&](const Placeholder& each) { return pattern.starts_with(each.name); });
    text += found != placeholders.end() ? found->fill(verdict) : std::string(1, pattern.front());
    pattern.remove_prefix(found != placeholders.end() ? found->name.size() : 1);
  }
  return text;
}

Verdict passing_verdict(const Subject& subject) {
  Verdict verdict{.outcome = Outcome::pass};
  if (subject.device != nullptr) {
    verdict.gpu = subject.device->gpu;
    if (subject.plan_class.target.opencl) verdict.opencl = subject.device->opencl;
  }
  switch (subject.plan_class.usage.kind) {
    case UsageRule::Kind::cpu:
      add_cpu_usage(subject, verdict);
      break;
    case UsageRule::Kind::gpu:
    case UsageRule::Kind::stock_gpu:
      add_gpu_usage(subject, verdict.usage);
      break;
    case UsageRule::Kind::none:
      verdict.usage.avg_ncpus = 1;
      break;
  }
  return verdict;
}

}  // namespace engine

std::string command_line(const PlanClass& plan_class, const Verdict& verdict) {
  const engine::UsageRule& rule = plan_class.usage;
  const bool has_any =
      !rule.cmdline.empty() || rule.nthreads_cmdline || rule.memory_per_cpu != Bytes{};
  if (verdict.outcome != Outcome::pass || !has_any) return {};
  return engine::arguments(rule, verdict.unaccelerated_vm,
                           fmt::format("{:.0f}", verdict.usage.mem_usage / mebibyte),
                           fmt::format("{:.0f}", std::trunc(verdict.usage.avg_ncpus)),
                           engine::filled_in(rule.cmdline, verdict));
}

std::vector<std::string> command_line_forms(const PlanClass& plan_class) {
  const engine::UsageRule& rule = plan_class.usage;
  const auto form = [&](bool unaccelerated_vm) {
    return engine::arguments(rule, unaccelerated_vm, "{memory_mb}", "{ncpus}", rule.cmdline);
  };
  std::vector forms{form(false)};
  if (rule.in_virtualbox && form(true) != forms.front()) forms.push_back(form(true));
  return forms;
}

}  // namespace hostfit
