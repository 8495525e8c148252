#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judging/usage.hpp"
#include "lint/rules.hpp"
#include "reading/values.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::engine {
namespace {

/// What a number that is out of its unit's range was probably meant to be.
std::optional<double> likely_meaning(const Setting& setting) {
  const Unit& unit = *setting.tag->unit;
  const double number = setting.number;
  const auto fits = [&](double guess) { return guess >= unit.least && guess <= unit.most; };
  std::vector<double> guesses;
  if (&unit == &units::mebibytes) guesses = {number / mebibyte.value, number * 1024};
  if (&unit == &units::flops) guesses = {number * 1e9};
  if (&unit == &units::share) guesses = {number / 100};
  if (const std::optional<Version> version = Version::parse(setting.text);
      version && unit.is_version()) {
    // "12" is 1.2 to OpenCL, and "86" is 8.6 to NVIDIA.
    const bool two_digits = &unit == &units::opencl_version || &unit == &units::compute_capability;
    const std::uint32_t whole = version->parts[0];
    if (two_digits && whole >= 10)
      guesses.push_back(unit.pack(Version::of(whole / 10, whole % 10)));
    guesses.push_back(unit.pack(*version));
    guesses.push_back(number * 100);
  }
  const auto found = std::ranges::find_if(guesses, fits);
  return found == guesses.end() ? std::nullopt : std::optional(*found);
}

void review_unit(const Setting& setting, Review& review) {
  const Tag& tag = *setting.tag;
  const Unit& unit = *tag.unit;
  const double number = setting.number;
  if (number == 0) return;
  if (contains_any_case(setting.text, "0x")) {
    review.warn(setting.line, "hexadecimal",
                fmt::format("<{}> holds {}, which is read as {}", tag.name, setting.text, number),
                "write it in decimal");
  }
  // 120 reads as OpenCL 1.20, and 860 as compute capability 8.60.
  const bool tenths = &unit == &units::opencl_version || &unit == &units::compute_capability;
  const double minor = std::fmod(number, 100);
  if (tenths && number > 100 && minor >= 10 && std::fmod(minor, 10) == 0) {
    review.warn(
        setting.line, "wrong-unit",
        fmt::format("<{}> is read as {}, which does not exist", tag.name, unit.show(number)),
        fmt::format("write {}", number - minor + minor / 10));
    return;
  }
  const bool too_high = number > unit.most;
  const bool harmless = too_high && tag.check.bound == Bound::most;
  if ((!too_high && number >= unit.least) || harmless) return;

  const std::optional<double> meant = likely_meaning(setting);
  const bool shuts_out = too_high ? tag.check.bound == Bound::least || &unit == &units::mebibytes
                                  : tag.check.bound == Bound::most && number > 0;
  const bool in_bytes = too_high && &unit == &units::mebibytes;
  const std::string message =
      fmt::format("<{}> holds {}, which {}{}", tag.name, setting.text,
                  in_bytes ? "looks like bytes where MB are meant" : "looks like another unit",
                  shuts_out ? ", so no host can match" : "");
  const std::string fix = meant ? fmt::format("did you mean {:.10g}? ({})", *meant, unit.hint)
                                : fmt::format("its unit is: {}", unit.hint);
  if (shuts_out) {
    review.error(setting.line, "wrong-unit", message, fix);
  } else {
    review.warn(setting.line, "wrong-unit", message, fix);
  }
}

void review_feature(const Setting& setting, Review& review) {
  const std::string& word = setting.text;
  if (word.empty()) {
    review.error(setting.line, "no-host", "<cpu_feature> is empty, so no host can match",
                 "name a feature, or remove it");
  } else if (word.find_first_of(" \t\n,") != std::string::npos) {
    review.warn(setting.line, "feature-spelling",
                fmt::format("{} is sought as one phrase", in_quotes(word)),
                "give each feature a <cpu_feature> of its own");
  } else if (word == "avx512" || word == "sse4") {
    review.warn(setting.line, "feature-spelling",
                fmt::format("no client reports a feature {}", in_quotes(word)),
                word == "sse4" ? "write sse4_1 or sse4_2" : "write avx512f");
  } else if (const std::string standard = standard_spelling(word); standard != word) {
    review.warn(setting.line, "feature-spelling",
                fmt::format("BOINC finds {} on few hosts or none", in_quotes(word)),
                fmt::format("write {}, as Linux does", printable(standard)));
  }
}

void review_gpu_type(const Setting& setting, Review& review) {
  if (review.target.kind != Target::Kind::type_name) return;
  const std::string& type = setting.text;
  const std::string lower = to_lower(type);
  if (lower == "cpu") {
    review.error(setting.line, "no-host", "no coprocessor has the type CPU, so no host can match",
                 "remove <gpu_type> for a CPU class");
    return;
  }
  const std::string_view meant = lower == "cuda"
                                     ? "nvidia"
                                     : nearest_word(lower, {"nvidia", "amd", "ati", "intel",
                                                            "intel_gpu", "apple", "apple_gpu"});
  if (meant.empty()) return;
  const std::string fix = fmt::format("did you mean {}?", meant);
  if (type == "NVIDIA" || type == "ATI") {
    review.warn(setting.line, "gpu-type",
                fmt::format("with {} in capitals the vendor's own tags are ignored, and BOINC runs "
                            "the app as a CPU app",
                            type),
                fix);
  } else {
    review.error(
        setting.line, "no-host",
        fmt::format("no coprocessor has the type {}, so no host can match", in_quotes(type)), fix);
  }
}

void review_cmdline(const Setting& setting, Review& review) {
  const std::string_view text = setting.text;
  for (std::size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1);
    if (end == std::string_view::npos || end == at + 1 || text[end] != '}') continue;
    const std::string_view name = text.substr(at, end + 1 - at);
    const auto* const known = std::ranges::find(placeholders, name, &Placeholder::name);
    if (known == placeholders.end()) {
      review.warn(setting.line, "placeholder",
                  fmt::format("{} is passed to the app as it is", name),
                  "only {ncpus}, {opencl_driver}, {opencl_device} and {device_uuid} are filled in");
    } else if (known->needs_opencl && !review.target.opencl) {
      review.warn(setting.line, "placeholder",
                  fmt::format("{} means nothing in a class without OpenCL", name), "add <opencl/>");
    }
  }
}

void review_os_regex(const Setting& setting, Review& review) {
  for (const std::string_view name : {"Windows", "Darwin"}) {
    if (!contains(setting.text, name)) continue;
    review.warn(setting.line, "no-host",
                fmt::format("<os_regex> searches only os_version, which never says {}", name),
                "let the version's platform choose the system, or use <min_os_version>");
  }
}

void review_value(const Setting& setting, Review& review) {
  const Tag& tag = *setting.tag;
  if (tag.type == Type::integer || tag.type == Type::real) review_unit(setting, review);
  if (tag.type == Type::feature) review_feature(setting, review);
  if (tag.name == "gpu_type") review_gpu_type(setting, review);
  if (tag.name == "cmdline") review_cmdline(setting, review);
  if (tag.name == "os_regex") review_os_regex(setting, review);
  if (tag.type == Type::regex && contains(setting.text, "\\d")) {
    review.warn(setting.line, "bad-regex", "\\d is a plain d in a POSIX regex", "write [0-9]");
  }
  for (const Setting& member : setting.members) review_value(member, review);
}

void review_repeats(Review& review) {
  for (const Setting& setting : review.definition.settings) {
    const Setting* const counted = review.settings.find(setting.tag->name);
    const bool both_own = setting.line >= review.definition.line && !review.settings.has("extends");
    if (setting.tag->repeats || counted == &setting || !both_own) continue;
    review.warn(setting.line, "repeated-tag",
                fmt::format("<{}> has no effect, since the one at line {} replaces it",
                            setting.tag->name, counted->line),
                "keep one of them");
  }
}

}  // namespace

void review_values(Review& review) {
  review_repeats(review);
  for (const Setting* setting : review.settings.all()) {
    if (setting->line == 0) continue;  // It comes from a stock class.
    review_value(*setting, review);
    // Where one of hostfit's own tags has no effect, the class already has an error.
    if (setting->tag->origin != Origin::boinc || !says_something(*setting) || review.is_parent)
      continue;
    const std::string inert = why_inert(*setting, review.settings, review.target);
    if (!inert.empty()) {
      review.warn(setting->line, "no-effect",
                  fmt::format("<{}> has no effect {}", setting->tag->name, inert),
                  inert.starts_with("without") ? "add that tag, or remove this one" : "remove it");
    }
  }
}

}  // namespace hostfit::engine
