#include "system/describe.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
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

/// From "Docker version 24.0.7, build afdd53b" or "podman version 5.2.2".
std::string engine_version(std::string_view output, std::string_view engine) {
  const std::vector<std::string_view> words = split_words(output);
  if (words.size() < 3 || !equals_any_case(words[0], engine)) return {};
  const std::string_view version = words[2].substr(0, words[2].find(','));
  return Version::from_prefix(version) ? std::string(version) : "";
}

/// Podman needs no daemon. Docker is of use only to those who may talk to its daemon.
void find_container_engine(const System& system, Host& host) {
  for (const ContainerEngine engine : {ContainerEngine::podman, ContainerEngine::docker}) {
    if (engine == ContainerEngine::docker && !system.ask("writable", "/var/run/docker.sock")) {
      continue;
    }
    const std::string_view program = to_string(engine);
    host.docker_version = engine_version(system.ask("version", program).value_or(""), program);
    if (host.docker_version.empty()) continue;
    host.container_engine = engine;
    return;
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
