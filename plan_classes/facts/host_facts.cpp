#include <algorithm>
#include <cmath>

#include "facts/facts.hpp"
#include "hardware/arm.hpp"
#include "hardware/believed.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

std::string_view first_known_platform(const Host& host, const Settings& settings) {
  if (is_anonymous(host)) return anonymous_platform;
  const std::vector<std::string>& known = settings.known_platforms;
  for (const std::string& platform : host.platforms) {
    if (known.empty() || std::ranges::find(known, platform) != known.end()) return platform;
  }
  return {};
}

Figure allowed_cpus(const Facts& facts) {
  const Host& host = *facts.host;
  double count = host.cpu.count.value_or(1);
  const double percent = host.preferences.max_ncpus_pct.value_or(0);
  if (percent != 0 && percent < 100) count = std::trunc(count * percent / 100);
  count = std::max(std::min<double>(count, facts.max_ncpus), 1.0);
  const bool unknown = !host.cpu.count && facts.missing == Presence::unknown;
  return {count, unknown ? Presence::unknown : Presence::known};
}

Figure allowed_memory(const Facts& facts) {
  const Host& host = *facts.host;
  constexpr Bytes boinc_default{64e6};
  const bool believed = facts.exact() ? host.memory > Bytes{} : believed_memory(host).has_value();
  double mebibytes = (believed ? *host.memory : boinc_default) / mebibyte;
  const double busy = host.preferences.ram_max_used_busy_pct.value_or(0);
  const double idle = host.preferences.ram_max_used_idle_pct.value_or(0);
  if (busy > 0 && idle > 0) mebibytes *= std::min(1.0, std::max(busy, idle) / 100);
  return {mebibytes, believed ? Presence::known : facts.missing};
}

void derive_cpu(Facts& facts, const Settings& settings) {
  const Cpu& cpu = facts.host->cpu;
  facts.cpus = allowed_cpus(facts);
  facts.memory = allowed_memory(facts);
  facts.physical_cores = cpu.physical_cores ? Figure::of(*cpu.physical_cores)
                                            : Figure::without_value(facts.missing_own);
  const bool believed = facts.exact() ? cpu.fpops > Flops{} : believed_speed(cpu).has_value();
  facts.cpu_speed = believed ? *cpu.fpops : settings.median_cpu_speed;
  facts.cpu_vendor = facts.text(cpu.vendor);
  if (!facts.exact()) facts.renamed_cpu = with_arm_core_named(cpu.model);
  facts.cpu_model = facts.text(facts.renamed_cpu ? *facts.renamed_cpu : cpu.model);
  facts.features = CpuFeatures(*facts.host, facts.dialect);
  facts.features_known = lists_cpu_features(*facts.host);
  facts.x86_64_level = Figure::of(facts.features.x86_64_level());
  if (!facts.features_known) {
    facts.x86_64_level.presence = cpu.features.empty() ? Presence::unknown : Presence::at_least;
  }
}

std::unique_ptr<Facts> derive(const Host& host, Dialect dialect, const Settings& settings) {
  auto facts = std::make_unique<Facts>();
  facts->host = &host;
  facts->dialect = dialect;
  facts->max_ncpus = settings.max_ncpus;
  const SourceTraits& source = traits_of(host.source);
  facts->missing = source.describes_machine ? Presence::absent : Presence::unknown;
  facts->missing_own = source.is_own_client ? Presence::absent : Presence::unknown;
  facts->first_platform = first_known_platform(host, settings);
  derive_cpu(*facts, settings);
  derive_system(*facts);
  derive_virtualisation(*facts);
  derive_devices(*facts);
  return facts;
}

}  // namespace

std::uint32_t usable_cpus(const Facts& facts, const Context& context) {
  double count = facts.cpus.value;
  const auto limit = context.project_preferences.find("max_cpus");
  if (limit != context.project_preferences.end()) {
    const double most = parse_real(limit->second).value_or(0);
    if (most >= 1) count = std::min(count, most);
  }
  return static_cast<std::uint32_t>(count);
}

}  // namespace engine

HostFacts::HostFacts(const Host& host, Dialect dialect, const Settings& settings)
    : derived_(engine::derive(host, dialect, settings)) {}
HostFacts::HostFacts(HostFacts&& other) noexcept = default;
HostFacts::~HostFacts() = default;

const Host& HostFacts::host() const { return *derived_->host; }

Flops HostFacts::cpu_speed() const { return derived_->cpu_speed; }

std::uint32_t HostFacts::usable_cpus(const Context& context) const {
  return engine::usable_cpus(*derived_, context);
}

std::vector<std::string_view> HostFacts::resources() const {
  std::vector<std::string_view> names;
  names.reserve(1 + derived_->devices.size());
  names.push_back(cpu_resource);
  for (const engine::Device& device : derived_->devices) {
    if (std::ranges::find(names, device.resource) == names.end()) names.push_back(device.resource);
  }
  return names;
}

Flops HostFacts::peak_flops(std::string_view resource) const {
  if (resource == cpu_resource) return derived_->cpu_speed * derived_->cpus.value;
  std::optional<Flops> best;
  for (const engine::Device& device : derived_->devices) {
    if (device.resource == resource && device.stock_peak_flops > best) {
      best = device.stock_peak_flops;
    }
  }
  return best.value_or(Flops{});
}

}  // namespace hostfit
