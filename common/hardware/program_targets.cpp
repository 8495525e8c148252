#include "hardware/program_targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

PlatformFit system_fit(Os program, Os machine) {
  if (program == Os::unknown || machine == Os::unknown) return PlatformFit::perhaps;
  if (program == machine) return PlatformFit::native;
  // Static programs run on any Linux kernel, and FreeBSD can stand in for one.
  const auto has_linux_kernel = [](Os os) { return os == Os::gnu_linux || os == Os::android; };
  return has_linux_kernel(program) && (has_linux_kernel(machine) || machine == Os::freebsd)
             ? PlatformFit::perhaps
             : PlatformFit::never;
}

PlatformFit processor_fit(const PlatformTraits& program, const PlatformTraits& machine) {
  if (machine.cpu == CpuFamily::unknown) return PlatformFit::perhaps;
  if (program.cpu != machine.cpu) {
    const bool translated = program.cpu == CpuFamily::x86 && machine.cpu == CpuFamily::arm &&
                            (machine.os == Os::windows || machine.os == Os::macos);
    return translated ? PlatformFit::perhaps : PlatformFit::never;
  }
  if (program.bits > machine.bits) return PlatformFit::never;
  return program.bits == machine.bits || machine.os == Os::windows ? PlatformFit::native
                                                                   : PlatformFit::perhaps;
}

PlatformFit abi_fit(std::string_view built_for, std::string_view platform) {
  if (contains(built_for, "64le-") != contains(platform, "64le-")) return PlatformFit::never;
  const bool differs =
      built_for.ends_with("x32") || (contains(built_for, "eabi") && contains(platform, "eabi") &&
                                     built_for.ends_with("hf") != platform.ends_with("hf"));
  return differs ? PlatformFit::perhaps : PlatformFit::native;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

PlatformFit platform_fit(std::string_view built_for, std::string_view platform) {
  const PlatformTraits program = traits_of_platform(built_for);
  const PlatformTraits machine = traits_of_platform(platform);
  const PlatformFit fit =
      std::max(system_fit(program.os, machine.os), processor_fit(program, machine));
  return machine.cpu == CpuFamily::unknown ? fit : std::max(fit, abi_fit(built_for, platform));
}

std::string windows_title(const Version& kernel) {
  constexpr auto titles = std::to_array<std::pair<Version, std::string_view>>({
      {Version::of(5, 0), "2000"},
      {Version::of(5, 1), "XP"},
      {Version::of(5, 2), "XP x64"},
      {Version::of(6, 0), "Vista"},
      {Version::of(6, 1), "7"},
      {Version::of(6, 2), "8"},
      {Version::of(6, 3), "8.1"},
      {Version::of(10, 0), "10"},
  });
  if (kernel >= Version::of(10, 0, 22000)) return "Windows 11";
  const Version release = Version::of(kernel.parts[0], kernel.parts[1]);
  for (const auto& [version, title] : titles) {
    if (version == release) return fmt::format("Windows {}", title);
  }
  return "Windows NT " + to_string(release);
}

// Apple went from macOS 10.15 to 11, and from 15 to 26, and then let the kernel's number catch up.
std::uint32_t darwin_of_macos(const Version& macos) {
  const std::uint32_t major = macos.parts[0];
  if (major <= 10) return macos.parts[1] + 4;
  if (major < 26) return std::min(major + 9, 25U);
  return major == 26 ? 25 : major;
}

std::string macos_with_kernel(std::uint32_t darwin) {
  if (darwin < 20) {
    return fmt::format("{} 10.{}", darwin < 16 ? "OS X" : "macOS", std::max(darwin, 4U) - 4);
  }
  return fmt::format("macOS {}", darwin < 25 ? darwin - 9 : std::max(darwin, 26U));
}

std::optional<CudaCode> CudaCode::parse(std::string_view text) {
  CudaCode code;
  code.is_ptx = take_prefix(text, "compute_");
  if (!code.is_ptx && !take_prefix(text, "sm_")) return std::nullopt;
  if (const std::size_t at = text.find('@'); at != std::string_view::npos) {
    const std::optional<Version> compiler = Version::parse(text.substr(at + 1));
    if (!compiler || !code.is_ptx) return std::nullopt;
    code.compiler = *compiler;
    text = text.substr(0, at);
  }
  if (text.ends_with('a') || text.ends_with('f')) {
    code.reach = text.back() == 'a' ? Reach::exact : Reach::family;
    text.remove_suffix(1);
  }
  const std::optional<std::uint64_t> number = parse_unsigned(text);
  if (!number || *number < 10 || *number > 999) return std::nullopt;
  code.architecture = static_cast<std::uint32_t>(*number);
  return code;
}

bool CudaCode::suits(const Version& capability) const {
  const Version own = Version::of(architecture / 10, architecture % 10);
  // CUDA 13 renamed Jetson Thor's capability from 10.1 to 11.0.
  if (own == Version::of(10, 1) && capability == Version::of(11, 0)) return true;
  if (reach == Reach::exact) return capability == own;
  const bool spans_generations = is_ptx && reach == Reach::usual;
  return capability >= own && (spans_generations || capability.parts[0] == own.parts[0]);
}

std::string to_string(const CudaCode& code) {
  constexpr std::array suffixes{"", "f", "a"};
  return fmt::format("{}_{}{}{}", code.is_ptx ? "compute" : "sm", code.architecture,
                     suffixes[static_cast<std::size_t>(code.reach)],
                     code.compiler == Version{} ? "" : "@" + to_string(code.compiler));
}

Version cuda_for_ptx(const Version& ptx) {
  const std::uint32_t major = ptx.parts[0];
  const std::uint32_t minor = ptx.parts[1];
  // CUDA 12.6 brought no new PTX.
  if (major >= 7) return Version::of(major + 4, major == 8 && minor >= 6 ? minor + 1 : minor);
  if (major == 6) return minor < 3 ? Version::of(9, minor) : Version::of(10, minor - 3);
  if (major == 5) return Version::of(8, 0);
  if (major == 4) return Version::of(6 + minor / 2, minor % 2 * 5);
  return {};
}

Version driver_cuda_for_runtime(const Version& runtime) {
  // Since CUDA 11, a runtime works with every driver of its major version.
  return runtime.parts[0] >= 11 ? Version::of(runtime.parts[0], 0) : runtime;
}

std::optional<AmdCode> AmdCode::parse(std::string_view text) {
  if (!text.ends_with("-generic")) {
    const std::optional<GfxTarget> chip = GfxTarget::parse(text);
    return chip ? std::optional(AmdCode{*chip, *chip}) : std::nullopt;
  }
  if (!take_prefix(text, "gfx")) return std::nullopt;
  const std::vector<std::string_view> parts = split(text, '-');
  const std::optional<std::uint64_t> major = parse_unsigned(parts[0]);
  const std::optional<std::uint64_t> minor = parse_unsigned(parts[1]);
  if (!major || *major > 99 || minor.value_or(0) > 99) return std::nullopt;
  const auto first = static_cast<std::uint32_t>(10000 * *major + 100 * minor.value_or(0));
  return AmdCode{{first}, {first + (minor ? 99 : 9999)}};
}

}  // namespace hostfit
