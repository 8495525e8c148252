#include "system/linux/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/text.hpp"
#include "system/linux/fields.hpp"

namespace hostfit::client {
namespace {

using CpuSet = std::set<std::uint32_t>;

constexpr std::uint64_t max_cpu_number = 8191;

/// "0-3,8".
CpuSet parse_cpu_list(std::string_view text) {
  CpuSet cpus;
  for (const std::string_view range : split(text, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const std::optional<std::uint64_t> first = parse_unsigned(ends.front());
    const std::optional<std::uint64_t> last = parse_unsigned(ends.back());
    if (!first || !last) continue;
    for (std::uint64_t cpu = *first; cpu <= std::min(*last, max_cpu_number); ++cpu) {
      cpus.insert(static_cast<std::uint32_t>(cpu));
    }
  }
  return cpus;
}

/// A file's value in each control group from the top down to ours. Any of them may set a limit.
std::vector<std::string> cgroup_values(const System& system, std::string_view file) {
  const std::string lines = system.ask("cgroup", file).value_or("");
  const std::vector<std::string_view> values = split(lines, '\n');
  return {values.begin(), values.end()};
}

CpuSet allowed_cpus(const System& system, const CpuInfo& info) {
  CpuSet cpus = parse_cpu_list(system.ask("affinity").value_or(""));
  if (cpus.empty()) {
    for (const auto& [number, core] : info.cores) cpus.insert(number);
  }
  for (const std::string_view file : {"cpuset.cpus.effective", "cpuset.effective_cpus"}) {
    for (const std::string& list : cgroup_values(system, file)) {
      CpuSet allowed = parse_cpu_list(list);
      std::erase_if(allowed, [&](std::uint32_t cpu) { return !cpus.contains(cpu); });
      if (!allowed.empty()) cpus = std::move(allowed);
    }
  }
  return cpus;
}

/// How many CPUs' worth of time the tightest quota gives. "max" and -1 set none.
double cpu_quota(const System& system) {
  double least = HUGE_VAL;
  const auto consider = [&](std::string_view quota_text, std::string_view period_text) {
    const double quota = parse_real(quota_text).value_or(0);
    const double period = parse_real(period_text).value_or(0);
    if (quota > 0 && period > 0) least = std::min(least, quota / period);
  };
  for (const std::string& value : cgroup_values(system, "cpu.max")) {
    const std::vector<std::string_view> words = split_words(value);
    if (words.size() == 2) consider(words[0], words[1]);
  }
  const std::vector<std::string> quotas = cgroup_values(system, "cpu.cfs_quota_us");
  const std::vector<std::string> periods = cgroup_values(system, "cpu.cfs_period_us");
  for (std::size_t at = 0; at < std::min(quotas.size(), periods.size()); ++at) {
    consider(quotas[at], periods[at]);
  }
  return least;
}

std::optional<std::uint32_t> count_cores(const System& system, const CpuInfo& info,
                                         const CpuSet& cpus) {
  std::set<std::string> cores;
  for (const std::uint32_t cpu : cpus) {
    const auto listed = info.cores.find(cpu);
    std::string core = listed != info.cores.end() ? listed->second : "";
    if (core.empty()) {
      core = system.read_value(
          fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    }
    // Nearly every ARM core has one thread.
    if (core.empty() && info.is_arm) core = std::to_string(cpu);
    if (core.empty()) return std::nullopt;
    cores.insert(std::move(core));
  }
  return static_cast<std::uint32_t>(cores.size());
}

/// "MemTotal:   16316412 kB".
std::optional<Bytes> meminfo_size(std::string_view meminfo, std::string_view key) {
  const std::optional<double> kibibytes = parse_real(split(field_in(meminfo, key), ' ').front());
  return kibibytes ? std::optional(Bytes{*kibibytes * 1024}) : std::nullopt;
}

void lower_to_cgroup_limit(const System& system, std::string_view file,
                           std::optional<Bytes>& size) {
  for (const std::string& value : cgroup_values(system, file)) {
    const std::optional<std::uint64_t> limit = parse_unsigned(value);
    if (size && limit) size = std::min(*size, Bytes{static_cast<double>(*limit)});
  }
}

}  // namespace

void count_usable_cpus(const System& system, const CpuInfo& info, Cpu& cpu) {
  const CpuSet cpus = allowed_cpus(system, info);
  if (cpus.empty()) return;
  // Rounded down: one thread more than the quota feeds would stall all that wait for it.
  const double usable = std::min(static_cast<double>(cpus.size()), std::floor(cpu_quota(system)));
  cpu.count = static_cast<std::uint32_t>(std::max(usable, 1.0));
  if (const auto cores = count_cores(system, info, cpus)) {
    cpu.physical_cores = std::min(*cores, *cpu.count);
  }
}

void measure_usable_memory(const System& system, Host& host) {
  const std::string meminfo = system.read("/proc/meminfo").value_or("");
  host.memory = meminfo_size(meminfo, "MemTotal");
  host.swap = meminfo_size(meminfo, "SwapTotal");
  lower_to_cgroup_limit(system, "memory.max", host.memory);
  lower_to_cgroup_limit(system, "memory.limit_in_bytes", host.memory);
  lower_to_cgroup_limit(system, "memory.swap.max", host.swap);
}

}  // namespace hostfit::client
