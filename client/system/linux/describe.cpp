#include "system/describe.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "system/linux/containers.hpp"
#include "system/linux/cpuinfo.hpp"
#include "system/linux/limits.hpp"
#include "system/linux/os_release.hpp"
#include "system/linux/platforms.hpp"

namespace hostfit::client {
namespace {

/// "Linux Debian", and "Debian GNU/Linux 12 (bookworm) [6.1.0-18-amd64|libc 2.36]".
void name_os(const System& system, Host& host) {
  const std::string name = os_release_field(system, "NAME");
  host.os_name = trim("Linux " + name.substr(0, name.find(" GNU/Linux")));

  std::string details = system.ask("kernel", "release").value_or("");
  if (const auto libc = system.ask("libc")) details += "|libc " + *libc;
  std::string title = os_release_field(system, "PRETTY_NAME");
  if (title.empty()) title = name.empty() ? "Linux" : name;
  host.os_version = details.empty() ? title : fmt::format("{} [{}]", title, details);
}

void measure_disk(const System& system, Host& host) {
  const std::string answer = system.ask("disk").value_or("");
  const std::vector<std::string_view> sizes = split(answer, ' ');
  if (const auto total = parse_real(sizes.front())) host.disk_total = Bytes{*total};
  if (const auto available = parse_real(sizes.back())) host.disk_free = Bytes{*available};
}

/// Warnings may come before the version, which is the last line.
std::string virtualbox_version(const System& system) {
  const std::string output = system.ask("version", "VBoxManage").value_or("");
  const std::string_view version = split(trim(output), '\n').back();
  if (!Version::from_prefix(version)) return {};
  // "unusable" is the word that BOINC's plan classes look for.
  return std::string(version) + (system.exists("/dev/vboxdrv") ? "" : " unusable");
}

void find_container_engine(const System& system, Host& host) {
  for (const InstalledEngine& installed : find_container_engines(system)) {
    if (installed.fault != EngineFault::none) continue;
    host.docker_version = installed.version;
    host.container_engine = installed.engine;
  }
}

}  // namespace

Host describe_linux(const System& system) {
  Host host;
  const std::string cpuinfo = system.read("/proc/cpuinfo").value_or("");
  const CpuInfo info = parse_cpuinfo(cpuinfo);
  host.cpu = info.cpu;
  count_usable_cpus(system, info, host.cpu);
  measure_usable_memory(system, host);
  measure_disk(system, host);
  name_os(system, host);
  find_platforms(system, host);
  host.virtualbox_version = virtualbox_version(system);
  find_container_engine(system, host);
  return host;
}

}  // namespace hostfit::client
