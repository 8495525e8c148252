#include "system/linux/platforms.hpp"

#include <algorithm>
#include <array>

#include "hardware/feature_names.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

struct Platform {
  std::string_view name;
  std::string_view machines;  ///< uname's names of the kernels that may run its programs.
  std::string_view loader;    ///< The dynamic linker that its programs name.
};

constexpr std::string_view arm_with_fpu = "aarch64 armv8l armv7l armv6l";
constexpr std::string_view any_arm = "aarch64 armv8l armv7l armv6l armv5tel armv5tejl";
constexpr std::string_view soft_float_loader = "/lib/ld-linux.so.3";

constexpr auto known_platforms = std::to_array<Platform>({
    {"x86_64-pc-linux-gnu", "x86_64", "/lib64/ld-linux-x86-64.so.2"},
    {"x86_64-pc-linux-musl", "x86_64", "/lib/ld-musl-x86_64.so.1"},
    {"i686-pc-linux-gnu", "x86_64 i686", "/lib/ld-linux.so.2"},
    {"aarch64-unknown-linux-gnu", "aarch64", "/lib/ld-linux-aarch64.so.1"},
    {"arm-unknown-linux-gnueabihf", arm_with_fpu, "/lib/ld-linux-armhf.so.3"},
    // BOINC's client calls itself by the first of these, and its list of platforms has the second.
    {"arm-unknown-linux-gnueabi", any_arm, soft_float_loader},
    {"arm-unknown-linux-gnueabisf", any_arm, soft_float_loader},
    {"powerpc64le-unknown-linux-gnu", "ppc64le", "/lib64/ld64.so.2"},
    {"ppc64-linux-gnu", "ppc64", "/lib64/ld64.so.1"},
    {"powerpc-linux-gnu", "ppc64 ppc", "/lib/ld.so.1"},
    {"riscv64-unknown-linux-gnu", "riscv64", "/lib/ld-linux-riscv64-lp64d.so.1"},
});

bool loader_works(const System& system, std::string_view loader) {
  if (!system.exists(loader)) return false;
  // Some hard-float systems keep this name as a link to their own loader.
  if (loader == soft_float_loader && system.ask("hard-float", loader)) return false;
  return !system.ask("loader-fault", loader);
}

/// A 64-bit kernel may carry 32-bit programs, 64-bit ones or both; the loaders tell which.
std::vector<std::string> runnable_platforms(const System& system, const std::string& machine) {
  std::vector<std::string> runnable;
  for (const Platform& platform : known_platforms) {
    if (!contains_word(platform.machines, machine)) continue;
    if (loader_works(system, platform.loader)) runnable.emplace_back(platform.name);
  }
  return runnable;
}

/// The kernel's own kind, or null.
const Platform* native_platform(const std::string& machine) {
  const auto found = std::ranges::find_if(known_platforms, [&](const Platform& platform) {
    return contains_word(platform.machines, machine);
  });
  return found != known_platforms.end() ? &*found : nullptr;
}

/// A 64-bit kernel lists only the 64-bit names, even to a 32-bit system such as Raspberry Pi OS.
/// The plan classes of 32-bit builds ask for the others, and BOINC's own scheduler may judge them.
void add_arm32_features(std::string& features) {
  for (const ImpliedFeatures& row : implied_arm32_features()) {
    if (!contains_word(features, row.listed)) continue;
    for (const std::string_view name : split_words(row.implied)) {
      if (!contains_word(features, name)) features.append(" ").append(name);
    }
  }
}

}  // namespace

std::string missing_dynamic_linker(const System& system) {
  const std::string machine = system.ask("kernel", "machine").value_or("");
  const Platform* native = native_platform(machine);
  const bool is_missing = native != nullptr && runnable_platforms(system, machine).empty();
  return is_missing ? std::string(native->loader) : "";
}

void find_platforms(const System& system, Host& host) {
  const std::string machine = system.ask("kernel", "machine").value_or("");
  if (machine.empty()) return;
  host.platforms = runnable_platforms(system, machine);
  if (host.platforms.empty()) {
    // Static programs for the kernel's own kind still run.
    const Platform* native = native_platform(machine);
    host.platforms = {native != nullptr ? std::string(native->name)
                                        : machine + "-unknown-linux-gnu"};
    host.remarks.emplace_back(unproven_platform_remark);
  }
  const auto is_arm32 = [](const std::string& platform) {
    return traits_of_platform(platform) == PlatformTraits{Os::gnu_linux, CpuFamily::arm, 32};
  };
  if (std::ranges::any_of(host.platforms, is_arm32)) add_arm32_features(host.cpu.features);
}

}  // namespace hostfit::client
