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

/// "11" or "Server 2022".
std::string release_of(std::string_view product, std::uint64_t build) {
  constexpr std::uint64_t first_build_of_11 = 22'000;
  std::vector<std::string_view> words = split_words(product);
  std::erase_if(words, [](auto word) { return contains_word("Microsoft Windows", word); });
  if (words.size() > 1 && words[0] == "Server") return fmt::format("Server {}", words[1]);
  // The registry of Windows 11 still says "Windows 10 Pro".
  if (build >= first_build_of_11) return "11";
  return std::string(words.empty() ? "10" : words[0]);
}

/// "Microsoft Windows 11", and "Professional x64 Edition, (10.00.22631.00)": BOINC's form, from
/// which plan classes read the version.
void name_os(const System& system, Host& host) {
  constexpr std::string_view server = "Server";
  const auto [major, minor, build] = numbers_in<3>(system.ask("windows").value_or(""));
  std::string edition = installation_fact(system, "EditionID");
  if (edition.starts_with(server)) edition.erase(0, server.size());
  host.os_name = "Microsoft Windows " + release_of(installation_fact(system, "ProductName"), build);
  host.os_version =
      trim(fmt::format("{} x64 Edition, ({:02}.{:02}.{:04}.00)", edition, major, minor, build));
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
  const std::uint64_t swap = std::max(with_page_files, physical) - physical;
  if (host.memory) host.swap = Bytes{static_cast<double>(swap)};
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
