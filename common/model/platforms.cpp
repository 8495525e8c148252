#include "model/platforms.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "support/text.hpp"

namespace hostfit {
namespace {

struct OsRow {
  Os os;
  std::string_view boinc_word;
  std::string_view in_platform;
  std::string_view title;
};

// In the order of `Os`. Android comes before Linux, which its names hold too.
constexpr auto os_rows = std::to_array<OsRow>({
    {Os::windows, "Windows", "windows", "Windows"},
    {Os::android, "Android", "android", "Android"},
    {Os::gnu_linux, "Linux", "linux", "Linux"},
    {Os::macos, "Darwin", "darwin", "macOS"},
    {Os::freebsd, "FreeBSD", "freebsd", "FreeBSD"},
    {Os::solaris, "SunOS", "solaris", "Solaris"},
    {Os::unknown, "", "", ""},
});

struct CpuSign {
  std::string_view text;
  CpuFamily cpu;
  unsigned bits;
};

// Each 64-bit sign comes before the 32-bit one that it holds.
constexpr auto cpu_signs = std::to_array<CpuSign>({
    {"x86_64", CpuFamily::x86, 64},
    {"amd64", CpuFamily::x86, 64},
    {"x86", CpuFamily::x86, 32},
    {"i686", CpuFamily::x86, 32},
    {"i586", CpuFamily::x86, 32},
    {"i486", CpuFamily::x86, 32},
    {"i386", CpuFamily::x86, 32},
    {"aarch64", CpuFamily::arm, 64},
    {"arm64", CpuFamily::arm, 64},
    {"arm", CpuFamily::arm, 32},
    {"powerpc64", CpuFamily::powerpc, 64},
    {"ppc64", CpuFamily::powerpc, 64},
    {"powerpc", CpuFamily::powerpc, 32},
    {"ppc", CpuFamily::powerpc, 32},
    {"riscv64", CpuFamily::riscv, 64},
    {"riscv32", CpuFamily::riscv, 32},
    {"sparc64", CpuFamily::sparc, 64},
    {"sparc", CpuFamily::sparc, 32},
    {"mips64", CpuFamily::mips, 64},
    {"mips", CpuFamily::mips, 32},
    {"loongarch64", CpuFamily::loongarch, 64},
});

constexpr auto well_known_names = std::to_array<std::string_view>({
    "windows_x86_64",
    "windows_intelx86",
    "windows_arm64",
    "x86_64-pc-linux-gnu",
    "x86_64-pc-linux-musl",
    "i686-pc-linux-gnu",
    "i686-pc-linux-musl",
    "aarch64-unknown-linux-gnu",
    "aarch64-unknown-linux-musl",
    "arm-unknown-linux-gnueabihf",
    "arm-unknown-linux-gnueabi",
    "arm-unknown-linux-gnueabisf",
    "armv6l-unknown-linux-gnueabihf",
    "armv7l-unknown-linux-gnueabihf",
    "powerpc64le-unknown-linux-gnu",
    "ppc64-linux-gnu",
    "powerpc-linux-gnu",
    "powerpc64-ps3-linux-gnu",
    "riscv64-unknown-linux-gnu",
    "loongarch64-unknown-linux-gnu",
    "sparc-linux-gnu",
    "sparc64-linux-gnu",
    "x86_64-apple-darwin",
    "arm64-apple-darwin",
    "i686-apple-darwin",
    "powerpc-apple-darwin",
    "aarch64-android-linux-gnu",
    "arm-android-linux-gnu",
    "x86_64-android-linux-gnu",
    "x86-android-linux-gnu",
    "mipsel-android-linux-gnu",
    "x86_64-pc-freebsd",
    "i686-pc-freebsd",
    "aarch64-unknown-freebsd",
    "x86_64-pc-openbsd",
    "i686-pc-openbsd",
    "x86_64-pc-solaris",
    "i686-pc-solaris",
    "sparc-sun-solaris",
    "sparc-sun-solaris2.7",
    "sparc64-sun-solaris",
    anonymous_platform,
});

bool is_little_endian_by_name(std::string_view name) {
  const std::string_view cpu = name.substr(0, name.find('-'));
  return cpu.ends_with("le") || cpu.ends_with("el");
}

/// Rosetta and Windows on Arm translate x86 programs. Windows 10 does so for 32-bit ones only.
bool translates(const Host& host, PlatformTraits own, PlatformTraits other) {
  if (own.cpu != CpuFamily::arm || other.cpu != CpuFamily::x86) return false;
  if (own.os == Os::macos) return other.bits == 64;
  return own.os == Os::windows && (other.bits == 32 || !contains(host.os_name, "Windows 10"));
}

/// macOS 10.15, whose kernel is Darwin 19, dropped 32-bit programs.
bool runs_32_bit_programs(const Host& host, Os os) {
  if (os != Os::macos) return true;
  const std::optional<Version> kernel = Version::from_prefix(host.os_version);
  return kernel && *kernel < Version::of(19);
}

bool runs_beside(const Host& host, std::string_view own_name, std::string_view other_name) {
  const PlatformTraits own = traits_of_platform(own_name);
  const PlatformTraits other = traits_of_platform(other_name);
  if (own.os != other.os || own.os == Os::unknown || own.cpu == CpuFamily::unknown) return false;
  if (own.cpu != other.cpu) return translates(host, own, other);
  if (other.bits > own.bits) return false;
  if (other.bits < own.bits && !runs_32_bit_programs(host, own.os)) return false;
  // A musl system has no glibc, and a soft-float system may have no floating-point unit.
  if (contains(own_name, "musl") && !contains(other_name, "musl")) return false;
  if (own.bits == 32 && other_name.ends_with("hf") && !own_name.ends_with("hf")) return false;
  return is_little_endian_by_name(own_name) == is_little_endian_by_name(other_name);
}

}  // namespace

PlatformTraits traits_of_platform(std::string_view name) {
  // The last row's empty sign is in every name.
  PlatformTraits traits{.os = std::ranges::find_if(os_rows, [&](const OsRow& row) {
                                return contains(name, row.in_platform);
                              })->os};
  const auto sign =
      std::ranges::find_if(cpu_signs, [&](const CpuSign& row) { return contains(name, row.text); });
  if (sign != cpu_signs.end()) {
    traits.cpu = sign->cpu;
    traits.bits = sign->bits;
  }
  return traits;
}

Os os_named(std::string_view os_name) {
  // Clients spell the word in one way, and finding that is far quicker than finding any spelling.
  const auto as_sent = [&](const OsRow& row) { return contains(os_name, row.boinc_word); };
  const auto as_typed = [&](const OsRow& row) {
    return contains_any_case(os_name, row.boinc_word);
  };
  const Os os = std::ranges::find_if(os_rows, as_sent)->os;
  return os != Os::unknown ? os : std::ranges::find_if(os_rows, as_typed)->os;
}

std::string_view boinc_word_for(Os os) { return os_rows[static_cast<std::size_t>(os)].boinc_word; }

std::string_view title_of_os(Os os) { return os_rows[static_cast<std::size_t>(os)].title; }

std::span<const std::string_view> well_known_platforms() { return well_known_names; }

bool might_also_run(const Host& host, std::string_view platform) {
  // Later platforms may be ones that the volunteer added, which say nothing about the machine.
  return !host.platforms.empty() && runs_beside(host, host.platforms.front(), platform);
}

}  // namespace hostfit
