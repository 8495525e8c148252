#include "table/last_releases.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "engine/internals.hpp"
#include "table/units.hpp"

namespace hostfit {
namespace engine {
namespace {

/// The last release for the systems whose OS number is below `before`. Older systems come first.
struct LastRelease {
  Os os;
  double before;
  Version version;
};

constexpr double windows_7_number = 601e6;
constexpr double windows_8_number = 602e6;

constexpr auto last_virtualboxes = std::to_array<LastRelease>({
    {Os::windows, windows_7_number, Version::of(5, 2, 99)},
    {Os::windows, windows_8_number, Version::of(6, 1, 99)},
    {Os::windows, windows_10_number, Version::of(7, 0, 99)},
    {Os::macos, 120000, Version::of(4, 3, 99)},  // Before 10.8.
    {Os::macos, 140000, Version::of(5, 0, 99)},  // Before 10.10.
    {Os::macos, 160000, Version::of(5, 2, 99)},  // Before 10.12.
    {Os::macos, 170000, Version::of(6, 0, 99)},  // Before 10.13.
    {Os::macos, 190000, Version::of(6, 1, 99)},  // Before 10.15.
    {Os::macos, 200000, Version::of(7, 0, 99)},  // Before 11.
});

constexpr Version last_client_for_old_windows = Version::of(7, 16, 99);

constexpr auto last_clients = std::to_array<LastRelease>({
    {Os::windows, windows_7_number, last_client_for_old_windows},
    {Os::macos, 110000, Version::of(7, 14, 2)},   // Before 10.7.
    {Os::macos, 130000, Version::of(7, 16, 11)},  // Before 10.9.
    {Os::macos, 170000, Version::of(7, 20, 99)},  // Before 10.13.
});

std::optional<Version> last_among(std::span<const LastRelease> releases, const Facts& facts) {
  if (!facts.os_number.known()) return std::nullopt;
  const auto found = std::ranges::find_if(releases, [&](const LastRelease& each) {
    return each.os == facts.os && facts.os_number.value < each.before;
  });
  return found == releases.end() ? std::nullopt : std::optional(found->version);
}

bool is_32_bit_system(const Facts& facts) {
  return traits_of_platform(facts.first_platform).bits == 32;
}

}  // namespace

std::optional<Version> last_virtualbox_for(const Facts& facts) {
  const std::optional<Version> last = last_among(last_virtualboxes, facts);
  if (!is_32_bit_system(facts)) return last;
  constexpr Version last_for_32_bits = Version::of(5, 2, 44);
  return last && *last < last_for_32_bits ? *last : last_for_32_bits;
}

std::optional<Version> last_client_for(const Facts& facts) {
  if (facts.os == Os::windows && is_32_bit_system(facts)) return last_client_for_old_windows;
  return last_among(last_clients, facts);
}

std::optional<Version> last_intel_graphics_driver_for(const Facts& facts) {
  const bool is_before_10 = facts.os_number.known() && facts.os_number.value < windows_10_number;
  if (facts.os != Os::windows || !(is_before_10 || is_32_bit_system(facts))) return std::nullopt;
  return Version::of(21, 20, 99);
}

}  // namespace engine

bool can_have_client(const HostFacts& facts, const Version& version) {
  return !engine::is_past(version, engine::last_client_for(engine::derived(facts)));
}

}  // namespace hostfit
