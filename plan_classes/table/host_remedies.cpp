#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/sources.hpp"
#include "support/text.hpp"
#include "table/last_releases.hpp"
#include "table/remedies.hpp"

namespace hostfit::engine::remedy {
namespace {

Version needed_version(const Setting& setting) { return setting.tag->unit->unpack(setting.number); }

std::string needed(const Setting& setting) { return to_string(needed_version(setting)); }

/// Puts `version` in place of the one that starts at `at`.
void overwrite_version(std::string& text, std::size_t at, const std::string& version) {
  text.replace(at, text.find_first_not_of("0123456789.", at) - at, version);
}

/// Clients report Docker, and the libc of WSL's distros, from 8.1 on. The first release is 8.2.
std::string with_client_for_containers(std::string step, Change& change) {
  std::optional<Version>& client = change.host.client.version;
  if (client && *client < Version::of(8, 1)) client = Version::of(8, 2, 0);
  return step;
}

/// WSL 2 came with Windows 10 build 18362, for 64-bit systems only.
bool can_have_wsl(const Facts& facts) {
  return facts.os == Os::windows && traits_of_platform(facts.first_platform).bits != 32 &&
         (!facts.os_number.known() || facts.os_number.value >= windows_10_number + 1836200);
}

std::string update_windows(const Setting& setting, Change& change) {
  if (setting.number < least_windows_number) return {};
  const auto parts = Unit{.weights = {1e8, 100, 1}}.unpack(setting.number).parts;
  std::string& text = change.host.os_version;
  overwrite_version(text, text.rfind('(') + 1,
                    fmt::format("{}.00.{}.{}", parts[0], parts[1], parts[2]));
  return fmt::format("update Windows to {} or later, if it supports this machine",
                     setting.tag->unit->show(setting.number));
}

std::string unset_option(bool& option, std::string_view name) {
  option = false;
  return fmt::format("remove <{}> from the client's cc_config.xml", name);
}

}  // namespace

std::string client_update_words(const Version& version) {
  return fmt::format("update the BOINC client to {} or later", to_string(version));
}

std::string need_client(const Version& version, Change& change) {
  if (traits_of(change.host.source).is_own_client) return {};
  if (is_past(version, last_client_for(change.machine))) return {};
  change.host.client.version = version;
  change.only_updates_client = true;
  return client_update_words(version);
}

std::string allow_cpus(const Setting& setting, Change& change) {
  if (setting.number > change.machine.max_ncpus) return {};
  if (change.context.project_preferences.erase("max_cpus") != 0) {
    return "lift the limit on CPUs in the project preferences";
  }
  const double count = change.host.cpu.count.value_or(1);
  const double percent = std::ceil(100 * std::ceil(setting.number) / count);
  if (percent > 100) return {};
  change.host.preferences.max_ncpus_pct = percent;
  return fmt::format("let BOINC use at least {}% of the CPUs", percent);
}

std::string allow_memory(const Setting& setting, Change& change) {
  if (!(change.host.memory > Bytes{})) return {};
  const double percent = std::ceil(100 * setting.number * mebibyte / *change.host.memory);
  if (percent > 100) return {};
  change.host.preferences.ram_max_used_idle_pct = percent;
  return fmt::format("let BOINC use at least {}% of the memory", percent);
}

std::string update_client(const Setting& setting, Change& change) {
  return need_client(needed_version(setting), change);
}

std::string update_libc(const Setting& setting, Change& change) {
  if (!change.subject.facts.libc.known()) return {};
  constexpr std::string_view marker = "|libc ";
  std::string& text = change.host.os_version;
  overwrite_version(text, text.find(marker) + marker.size(), needed(setting));
  return fmt::format("upgrade to a system with glibc {} or later", needed(setting));
}

std::string update_kernel(const Setting& setting, Change& change) {
  const Facts& facts = change.subject.facts;
  if (!facts.os_number.known()) return {};
  if (facts.os == Os::windows) return update_windows(setting, change);
  // The bound may be meant for another system, whose kernel has quite other numbers.
  const std::uint32_t major = needed_version(setting).parts[0];
  const bool is_mac = facts.os == Os::macos;
  if (is_mac ? major >= 40 : facts.os != Os::gnu_linux || major >= 10) return {};
  std::string& text = change.host.os_version;
  const std::size_t bracket = text.find('[');
  overwrite_version(text, bracket == std::string::npos ? 0 : bracket + 1, needed(setting));
  if (!is_mac) return fmt::format("update the system to kernel {} or later", needed(setting));
  return fmt::format("update to {} (kernel {}) or later, if Apple offers it for this Mac",
                     macos_with_kernel(major), needed(setting));
}

std::string set_preference(const Setting& setting, Change& change) {
  // Only a BOINC project keeps preferences for an account. Our own server has none to set.
  if (!change.machine.exact() && change.context.project_preferences.empty()) return {};
  const Setting& pattern = setting.members.front();
  std::string literal = pattern.text;
  std::erase_if(literal, [](char c) { return c == '^' || c == '$'; });
  for (const std::string& value : {literal, std::string("1"), std::string("0")}) {
    if (!pattern.regex->found_in(Text(value))) continue;
    change.context.project_preferences[setting.text] = value;
    return fmt::format("set the project preference {} to {}", setting.text, in_quotes(value));
  }
  return {};
}

std::string install_virtualbox(const Setting& setting, Change& change) {
  const Facts& facts = change.subject.facts;
  const PlatformTraits platform = traits_of_platform(facts.first_platform);
  const bool is_x86 = platform.cpu == CpuFamily::x86 || platform.cpu == CpuFamily::unknown;
  if (facts.os == Os::android || !is_x86) return {};
  const std::optional<Version> last = last_virtualbox_for(facts);
  const std::string series = last ? fmt::format(" {}.{}", last->parts[0], last->parts[1]) : "";
  if (facts.client_version.presence != Presence::unknown && facts.client_version.value < 70000) {
    return need_client(Version::of(7, 0, 0), change);
  }
  std::string& version = change.host.virtualbox_version;
  if (setting.tag->type == Type::flag) {
    const bool had_it = !version.empty();
    version = to_string(last.value_or(Version::of(7, 1, 0)));
    return fmt::format("install VirtualBox{}{}", series, had_it ? " again" : "");
  }
  const Bound bound = setting.tag->check.bound;
  if (bound == Bound::none) {
    version = to_string(setting.tag->unit->unpack(setting.number + 1));
    return fmt::format("use a VirtualBox other than {}", needed(setting));
  }
  if (is_past(needed_version(setting), last)) return {};
  version = needed(setting);
  if (bound == Bound::most) return fmt::format("use VirtualBox {} or earlier", version);
  if (!last) return fmt::format("use VirtualBox {} or later", version);
  return fmt::format(
      "use VirtualBox {} or later, but none after{}, which is the last for this system", version,
      series);
}

std::string enable_acceleration(const Setting& /*setting*/, Change& change) {
  if (!change.host.cpu.vm_extensions_disabled) return {};
  change.host.cpu.vm_extensions_disabled = false;
  return "turn on VT-x or AMD-V in the firmware's settings";
}

std::string install_wsl(const Setting& setting, Change& change) {
  if (!can_have_wsl(change.subject.facts)) return {};
  Host& host = change.host;
  if (host.client.dont_use_wsl) return unset_option(host.client.dont_use_wsl, "dont_use_wsl");
  if (setting.tag->type != Type::flag) {
    host.wsl.push_back({.libc_version = needed(setting)});
    return with_client_for_containers(
        fmt::format("install a WSL distro with glibc {} or later", needed(setting)), change);
  }
  if (host.wsl.empty()) {
    host.wsl.emplace_back();
    return "install WSL with a distro";
  }
  host.wsl.front().disallowed = false;
  return fmt::format("allow BOINC to use the WSL distro {}", in_quotes(host.wsl.front().name));
}

std::string install_docker(const Setting& /*setting*/, Change& change) {
  const Facts& facts = change.subject.facts;
  Host& host = change.host;
  BoincClient& client = host.client;
  const bool runs_containers = facts.os == Os::gnu_linux || facts.os == Os::macos ||
                               facts.os == Os::unknown || can_have_wsl(facts);
  if (!runs_containers) return {};
  // Neither is made for a Mac before macOS 12, whose kernel is 21.
  if (facts.os == Os::macos && facts.os_number.known() && facts.os_number.value < 210000) return {};
  if (client.dont_use_docker) return unset_option(client.dont_use_docker, "dont_use_docker");
  if (facts.os == Os::windows) {
    if (client.dont_use_wsl) return unset_option(client.dont_use_wsl, "dont_use_wsl");
    host.wsl.push_back({.docker_version = "installed"});
    return with_client_for_containers("install Docker or Podman in a WSL distro that BOINC may use",
                                      change);
  }
  if (!host.docker_version.empty()) return need_client(Version::of(8, 2, 6), change);
  host.docker_version = "installed";
  return with_client_for_containers("install Docker or Podman", change);
}

std::string install_boinc_distro(const Setting& setting, Change& change) {
  if (!can_have_wsl(change.subject.facts)) return {};
  const auto version = static_cast<std::uint32_t>(std::clamp(setting.number, 0.0, 4e9));
  change.host.wsl.insert(
      change.host.wsl.begin(),
      {.name = "boinc-buda-runner", .version = version, .docker_version = "installed"});
  return with_client_for_containers(
      fmt::format("install and allow BOINC's WSL distro, version {} or later", version), change);
}

std::string mend(const Setting& condition, Change& change) {
  const Tag& tag = *condition.tag;
  const bool is_no_version = tag.unit->is_version() && (condition.number < tag.unit->least ||
                                                        condition.number > tag.unit->most);
  return tag.remedy == nullptr || is_no_version ? "" : tag.remedy(condition, change);
}

std::string mend_member(const Setting& setting, Change& change) {
  const auto fails = [&](const Setting& each) {
    return judge(each, change.subject) == Outcome::fail;
  };
  const auto beyond_help = [&](const Setting& each) {
    return fails(each) && each.tag->remedy == nullptr;
  };
  for (const Setting& member : setting.members) {
    const bool hopeless =
        member.tag->name == tags::all_of && std::ranges::any_of(member.members, beyond_help);
    if (!fails(member) || hopeless) continue;
    change.alternative = setting.tag->name == tags::all_of ? &setting : nullptr;
    if (std::string step = mend(member, change); !step.empty()) return step;
  }
  return {};
}

}  // namespace hostfit::engine::remedy
