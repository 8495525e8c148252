#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/host.hpp"

// BOINC's platforms, and the operating systems and CPUs that they stand for.
namespace hostfit {

/// `linux` alone is a macro in some modes of g++.
enum class Os : std::uint8_t { windows, android, gnu_linux, macos, freebsd, solaris, unknown };

enum class CpuFamily : std::uint8_t { x86, arm, powerpc, riscv, sparc, mips, loongarch, unknown };

struct PlatformTraits {
  Os os = Os::unknown;
  CpuFamily cpu = CpuFamily::unknown;
  unsigned bits = 0;  ///< 32 or 64; 0 where the name does not say, as for "anonymous".

  bool operator==(const PlatformTraits&) const = default;
};

/// Reads any platform name, well known or not, such as "armv7l-unknown-linux-gnueabihf".
PlatformTraits traits_of_platform(std::string_view name);

/// The system that a host's `os_name` names, such as "Microsoft Windows 11" or "Linux Ubuntu".
Os os_named(std::string_view os_name);
/// The word for the system in a BOINC client's `os_name`, such as "Darwin"; empty if unknown.
std::string_view boinc_word_for(Os os);
/// The word for people, such as "macOS"; empty if unknown.
std::string_view title_of_os(Os os);

/// The names that BOINC's clients send, or that its projects commonly publish for.
std::span<const std::string_view> well_known_platforms();

/// The platforms that the host's OS and CPU imply, for a source that names none.
std::vector<std::string> infer_platforms(const Host& host);

/// Whether the machine may be able to run programs for a platform that it does not list, so that
/// it is safe to suggest <alt_platform>. That is never so for another system's programs.
bool might_also_run(const Host& host, std::string_view platform);

}  // namespace hostfit
