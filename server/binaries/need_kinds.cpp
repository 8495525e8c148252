#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "binaries/needs.hpp"
#include "support/text.hpp"

namespace hostfit::binaries {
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

Version version_in(const Need& need) { return Version::parse(need.value).value_or(Version{}); }

/// Whether `a` leaves nothing for `b` to say.
bool says_as_much(const Need& a, const Need& b) {
  if (a.kind != b.kind || (b.certain && !a.certain)) return false;
  return traits_of(a.kind).value == NeedValue::version ? version_in(a) >= version_in(b)
                                                       : a.value == b.value;
}

std::string any_of_words(std::string_view words) {
  return fmt::format("{}", fmt::join(split_words(words), " or "));
}

}  // namespace

std::span<const NeedKindTraits> need_kinds() { return kind_rows; }

const NeedKindTraits& traits_of(NeedKind kind) { return kind_rows[static_cast<std::size_t>(kind)]; }

std::string to_string(const Need& need) {
  switch (need.kind) {
    case NeedKind::whole_file:
      return "a whole copy of " + need.value;
    case NeedKind::machine:
      return "the platform " + any_of_words(need.value);
    case NeedKind::glibc:
      return "glibc " + need.value;
    case NeedKind::musl:
      return "the musl C library";
    case NeedKind::libstdcxx:
      return "a libstdc++ with GLIBCXX_" + need.value;
    case NeedKind::windows:
      return windows_title(version_in(need));
    case NeedKind::macos:
      return "macOS " + need.value;
    case NeedKind::cpu_feature:
      return "the CPU feature " + need.value;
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

void Needs::add(Need need) {
  if (std::ranges::any_of(needs, [&](const Need& known) { return says_as_much(known, need); })) {
    return;
  }
  std::erase_if(needs, [&](const Need& known) { return says_as_much(need, known); });
  const auto order = [](const Need& each) { return std::tuple(each.kind, !each.certain); };
  const auto place = std::ranges::upper_bound(needs, order(need), {}, order);
  needs.insert(place, std::move(need));
}

const Need* Needs::certain(NeedKind kind) const {
  const auto found = std::ranges::find(needs, kind, &Need::kind);
  return found != needs.end() && found->certain ? &*found : nullptr;
}

bool Needs::mentions(NeedKind kind) const {
  return std::ranges::find(needs, kind, &Need::kind) != needs.end();
}

}  // namespace hostfit::binaries
