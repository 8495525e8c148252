#include "model/needs.hpp"

#include <fmt/format.h>

#include <array>

#include "hardware/plain_words.hpp"
#include "hardware/program_targets.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

using NeedValue = NeedKindTraits::Value;

// In the order of `NeedKind`.
constexpr auto kind_rows = std::to_array<NeedKindTraits>({
    {NeedKind::whole_file, "whole_file", NeedValue::name},
    {NeedKind::machine, "machine", NeedValue::name},
    {NeedKind::glibc, "glibc", NeedValue::version},
    {NeedKind::musl, "musl", NeedValue::none},
    {NeedKind::libstdcxx, "libstdcxx", NeedValue::version},
    {NeedKind::windows, "windows", NeedValue::version},
    {NeedKind::macos, "macos", NeedValue::version},
    {NeedKind::cpu_feature, "cpu_feature", NeedValue::name},
    {NeedKind::library, "library", NeedValue::name},
    {NeedKind::interpreter, "interpreter", NeedValue::name},
    {NeedKind::opencl, "opencl", NeedValue::none},
    {NeedKind::cuda_driver, "cuda_driver", NeedValue::none},
    {NeedKind::cuda_version, "cuda_version", NeedValue::version},
    {NeedKind::cuda_code, "cuda_code", NeedValue::choices},
    {NeedKind::amd_code, "amd_code", NeedValue::choices},
});

std::string any_of_words(std::string_view words) {
  return fmt::format("{}", fmt::join(split_words(words), " or "));
}

}  // namespace

std::span<const NeedKindTraits> need_kinds() { return kind_rows; }

const NeedKindTraits& traits_of(NeedKind kind) { return kind_rows[static_cast<std::size_t>(kind)]; }

Version version_in(const Need& need) { return Version::parse(need.value).value_or(Version{}); }

std::string to_string(const Need& need) {
  switch (need.kind) {
    case NeedKind::whole_file:
      return "a whole copy of " + need.value;
    case NeedKind::machine:
      return "the platform " + any_of_words(need.value);
    case NeedKind::glibc:
      return version_in(need) > Version::of(2, 0) ? "glibc " + need.value : "glibc";
    case NeedKind::musl:
      return "the musl C library";
    case NeedKind::libstdcxx:
      return "a libstdc++ with GLIBCXX_" + need.value;
    case NeedKind::windows:
      return windows_title(version_in(need));
    case NeedKind::macos:
      return "macOS " + need.value;
    case NeedKind::cpu_feature:
      return "the CPU feature " + plain_words::feature_as_written(need.value);
    case NeedKind::library:
      return "the library " + need.value;
    case NeedKind::interpreter:
      return "the interpreter " + need.value;
    case NeedKind::opencl:
      return "OpenCL";
    case NeedKind::cuda_driver:
      return "NVIDIA's driver";
    case NeedKind::cuda_version:
      return "a driver for CUDA " + need.value;
    case NeedKind::cuda_code:
      return "an NVIDIA GPU that runs " + any_of_words(need.value);
    case NeedKind::amd_code:
      return "an AMD GPU that runs " + any_of_words(need.value);
  }
  return {};
}

}  // namespace hostfit
