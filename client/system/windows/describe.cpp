#include "system/describe.hpp"

#include <fmt/core.h>

#include "system/windows/answers.hpp"
#include "system/windows/cpuid.hpp"

namespace hostfit::client {
namespace {

using windows::lines_of;
using windows::numbers_in;

std::string installation_fact(const System& system, std::string_view name) {
  constexpr std::string_view key = R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
  return system.ask("registry", fmt::format("{}\\{}", key, name)).value_or("");
}

/// "Microsoft Windows 11", and "Professional x64 Edition, (10.00.22631.00)": BOINC's form, from
/// which plan classes read the version.
void name_os(const System& system, Host& host) {
  constexpr std::uint64_t first_build_of_11 = 22'000;
  const auto [major, minor, build] = numbers_in<3>(system.ask("windows").value_or(""));
  // The registry of Windows 11 still says "Windows 10 Pro".
  const std::string product = installation_fact(system, "ProductName");
  const std::vector<std::string_view> words = split_words(product);
  std::string release = build >= first_build_of_11 ? "11"
                        : words.size() > 1         ? std::string(words[1])
                                                   : "10";
  if (words.size() > 2 && words[1] == "Server") release = fmt::format("Server {}", words[2]);
  host.os_name = "Microsoft Windows " + release;
  host.os_version = trim(fmt::format("{} x64 Edition, ({:02}.{:02}.{:04}.00)",
                                     installation_fact(system, "EditionID"), major, minor, build));
}

template <class Figure>
std::optional<Figure> unless_zero(Figure figure) {
  return figure != Figure{} ? std::optional(figure) : std::nullopt;
}

std::optional<Bytes> size_of(std::uint64_t bytes) {
  return unless_zero(Bytes{static_cast<double>(bytes)});
}

Cpu describe_cpu(const System& system) {
  Cpu cpu = windows::identify_cpu(system);
  const auto [usable, cores, all, cache] = numbers_in<4>(system.ask("cpus").value_or(""));
  cpu.count = unless_zero(static_cast<std::uint32_t>(usable));
  cpu.physical_cores = unless_zero(static_cast<std::uint32_t>(cores));
  cpu.cache = size_of(cache);
  // Under Hyper-V, Windows says that the extensions are off, while Hyper-V itself is using them.
  const auto has = [&](std::string_view feature) { return contains_word(cpu.features, feature); };
  cpu.vm_extensions_disabled =
      (has("vmx") || has("svm")) && !has("hypervisor") && !system.ask("virtualization");
  return cpu;
}

void measure_memory_and_disk(const System& system, Host& host) {
  const auto [physical, with_page_files] = numbers_in<2>(system.ask("memory").value_or(""));
  host.memory = size_of(physical);
  if (host.memory)
    host.swap = size_of(std::max(with_page_files, physical) - physical).value_or(Bytes{});
  const auto [total, available] = numbers_in<2>(system.ask("disk").value_or(""));
  host.disk_total = size_of(total);
  if (host.disk_total) host.disk_free = Bytes{static_cast<double>(available)};
}

std::string virtualbox_version(const System& system) {
  // Some installers leave "%VER%" in the first.
  for (const std::string_view name : {"Version", "VersionExt"}) {
    std::string version =
        system.ask("registry", fmt::format(R"(SOFTWARE\Oracle\VirtualBox\{})", name)).value_or("");
    if (Version::from_prefix(version)) return version;
  }
  return {};
}

}  // namespace

Host describe_windows(const System& system) {
  Host host{.platforms = {"windows_x86_64"},
            .cpu = describe_cpu(system),
            .virtualbox_version = virtualbox_version(system)};
  // Servers can be installed without the 32-bit subsystem.
  if (system.exists(R"(%SystemRoot%\SysWOW64\kernel32.dll)")) {
    host.platforms.emplace_back("windows_intelx86");
  }
  name_os(system, host);
  measure_memory_and_disk(system, host);
  for (const std::string& name : lines_of(system, "wsl")) {
    // Docker Desktop's own distributions run nobody else's programs.
    if (!name.starts_with("docker-desktop")) host.wsl.push_back({.name = name});
  }
  return host;
}

}  // namespace hostfit::client
