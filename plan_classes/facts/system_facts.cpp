#include <algorithm>

#include "facts/facts.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

// The versions of the OS, its C library and the client.
namespace hostfit::engine {
namespace {

/// hostfit's client is no BOINC client, and counts as the release whose rules the engine follows.
constexpr Version own_client_counts_as = Version::of(8, 3, 0);

std::optional<Version> version_after(std::string_view text, std::string_view marker,
                                     std::size_t parts) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::nullopt
                                      : version_at(text.substr(at + marker.size()), parts);
}

double windows_number(std::string_view text) {
  const std::size_t bracket = text.rfind('(');
  const auto version =
      bracket == std::string_view::npos ? std::nullopt : version_at(text.substr(bracket + 1), 4);
  if (!version) return 0;
  const auto [major, minor, build, patch] = version->parts;
  return 1e8 * major + 1e6 * minor + 100.0 * build + patch;
}

double kernel_number(std::optional<Version> version, bool exact) {
  if (!version) return 0;
  // BOINC lets a third part above 99 carry into the second: 5.4.230 would count as 5.6.30.
  // As a fraction it sorts after 5.4.99 and before 5.5.0, where it belongs.
  const std::uint32_t patch = version->parts[2];
  if (exact || patch <= 99) return in_base_100(*version, 3);
  version->parts[2] = 99;
  return in_base_100(*version, 3) + std::min(patch, 9999U) / long_patch_scale;
}

double os_number(const Facts& facts) {
  std::string_view text = facts.os_version.view;
  if (facts.os == Os::windows) return windows_number(text);
  if (facts.os == Os::gnu_linux) {
    // The distribution's version comes first, and the kernel's follows in brackets.
    text.remove_prefix(text.find('[') + 1);
  } else if (facts.os != Os::macos && facts.os != Os::android) {
    return 0;
  }
  return kernel_number(version_at(text, 3), facts.exact());
}

/// BOINC knows a system only by the spelling that its client uses.
Os os_of(const Facts& facts) {
  const Os os = os_named(facts.host->os_name);
  return facts.exact() && !contains(facts.host->os_name, boinc_word_for(os)) ? Os::unknown : os;
}

Figure client_version(const Host& host) {
  if (host.client.version) return Figure::of(in_base_100(*host.client.version, 3));
  const SourceTraits& source = traits_of(host.source);
  if (source.is_own_client) return Figure::of(in_base_100(own_client_counts_as, 3));
  return Figure::without_value(source.names_client ? Presence::absent : Presence::unknown);
}

}  // namespace

void derive_system(Facts& facts) {
  const Host& host = *facts.host;
  facts.os_version = facts.text(host.os_version);
  facts.os = os_of(facts);
  facts.os_name = facts.text(host.os_name);
  facts.client_version = client_version(host);

  const std::string_view text = facts.os_version.view;
  const bool unsaid = text.empty() && facts.missing == Presence::unknown;
  const auto figure = [&](const std::optional<Version>& version, std::size_t parts) {
    if (version) return Figure::of(in_base_100(*version, parts));
    return Figure::without_value(unsaid ? Presence::unknown : Presence::absent);
  };
  const Figure barred = Figure::without_value(unsaid ? Presence::unknown : Presence::barred);

  const double number = os_number(facts);
  facts.os_number = number != 0 ? Figure::of(number) : barred;
  facts.libc = figure(version_after(text, "|libc ", 2), 2);
  facts.android_version = equals_any_case(host.os_name, "android")
                              ? figure(version_after(text, "(Android ", 1), 3)
                              : barred;
}

}  // namespace hostfit::engine
