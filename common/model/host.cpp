#include "hostfit/common/host.hpp"

#include "model/device_texts.hpp"
#include "model/enum_names.hpp"
#include "model/platforms.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

enum class Architecture { x86, x86_64, arm, arm64, powerpc, riscv64, unknown };

bool mentions(const Host& host, std::string_view word) {
  return contains_any_case(host.cpu.vendor, word) || contains_any_case(host.cpu.model, word) ||
         contains_any_case(host.os_version, word);
}

bool has_feature(const Host& host, std::string_view feature) {
  return contains_word(to_lower(host.cpu.features), feature);
}

Architecture x86_width(const Host& host) {
  // The OS decides, where it says: a 32-bit system runs no 64-bit program on any CPU.
  for (const std::string_view sign : {"x86 edition", "i686", "i386", "-686", "-pae"}) {
    if (contains_any_case(host.os_version, sign)) return Architecture::x86;
  }
  const bool wide = has_feature(host, "lm") || has_feature(host, "em64t") ||
                    mentions(host, "x64") || mentions(host, "x86_64") || mentions(host, "amd64");
  // Macs do not list long mode, but all that have SSSE3 have it.
  if (os_named(host.os_name) == Os::macos && has_feature(host, "ssse3"))
    return Architecture::x86_64;
  // A source without a feature list is a recent one, unless BOINC would have sent one.
  const bool unsaid = host.whole_lists
                          ? !host.whole_lists->cpu_features
                          : host.cpu.features.empty() && !traits_of(host.source).is_boinc_client;
  return wide || unsaid ? Architecture::x86_64 : Architecture::x86;
}

Architecture architecture_of(const Host& host) {
  const Vendor vendor = vendor_from_text(host.cpu.vendor);
  if (vendor == Vendor::intel || vendor == Vendor::amd || has_feature(host, "sse")) {
    return x86_width(host);
  }
  // A 32-bit system on a 64-bit core names the core, but lists the features of its own kind.
  if (has_feature(host, "vfp") && !has_feature(host, "asimd")) return Architecture::arm;
  if (has_feature(host, "asimd") || mentions(host, "aarch64") || mentions(host, "arm64") ||
      mentions(host, "armv8") || vendor == Vendor::apple) {
    return Architecture::arm64;
  }
  if (mentions(host, "arm") || mentions(host, "-v7")) return Architecture::arm;
  if (mentions(host, "power") || mentions(host, "ppc")) return Architecture::powerpc;
  if (mentions(host, "riscv") || mentions(host, "rv64")) return Architecture::riscv64;
  return Architecture::unknown;
}

struct PlatformRow {
  Os os;
  Architecture architecture;
  std::string_view primary;
  std::string_view alternate;
};

constexpr auto platform_rows = std::to_array<PlatformRow>({
    {Os::android, Architecture::arm64, "aarch64-android-linux-gnu", "arm-android-linux-gnu"},
    {Os::android, Architecture::arm, "arm-android-linux-gnu"},
    {Os::android, Architecture::x86_64, "x86_64-android-linux-gnu", "x86-android-linux-gnu"},
    {Os::android, Architecture::x86, "x86-android-linux-gnu"},
    {Os::gnu_linux, Architecture::x86_64, "x86_64-pc-linux-gnu", "i686-pc-linux-gnu"},
    {Os::gnu_linux, Architecture::x86, "i686-pc-linux-gnu"},
    {Os::gnu_linux, Architecture::arm64, "aarch64-unknown-linux-gnu"},
    {Os::gnu_linux, Architecture::arm, "arm-unknown-linux-gnueabihf"},
    {Os::gnu_linux, Architecture::powerpc, "powerpc64le-unknown-linux-gnu"},
    {Os::gnu_linux, Architecture::riscv64, "riscv64-unknown-linux-gnu"},
    {Os::windows, Architecture::x86_64, "windows_x86_64", "windows_intelx86"},
    {Os::windows, Architecture::x86, "windows_intelx86"},
    {Os::windows, Architecture::arm64, "windows_arm64"},
    {Os::macos, Architecture::x86_64, "x86_64-apple-darwin"},
    {Os::macos, Architecture::x86, "i686-apple-darwin"},
    {Os::macos, Architecture::arm64, "arm64-apple-darwin", "x86_64-apple-darwin"},
    {Os::macos, Architecture::powerpc, "powerpc-apple-darwin"},
    {Os::freebsd, Architecture::x86_64, "x86_64-pc-freebsd"},
    {Os::freebsd, Architecture::x86, "i686-pc-freebsd"},
});

}  // namespace

bool is_anonymous(const Host& host) {
  return !host.platforms.empty() && host.platforms.front() == anonymous_platform;
}

std::vector<std::string> infer_platforms(const Host& host) {
  const Architecture architecture = architecture_of(host);
  const Os os = os_named(host.os_name);
  for (const PlatformRow& row : platform_rows) {
    if (row.architecture != architecture || row.os != os) continue;
    std::vector<std::string> platforms{std::string(row.primary)};
    if (!row.alternate.empty()) platforms.emplace_back(row.alternate);
    return platforms;
  }
  return {};
}

std::string_view to_string(Source source) { return name_of(source); }
std::string_view to_string(ContainerEngine engine) { return name_of(engine); }
std::string_view to_string(DriverStatus status) { return name_of(status); }

}  // namespace hostfit
