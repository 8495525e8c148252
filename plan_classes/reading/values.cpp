#include "reading/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/enum_names.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::engine {
namespace {

using Problem = std::optional<LintFinding>;

LintFinding bad_value(const Setting& setting, std::string_view expected, std::string fix) {
  return error_at(setting.line, "bad-value",
                  fmt::format("<{}> holds {}, which is not {}", setting.tag->name,
                              in_quotes(setting.text), expected),
                  std::move(fix));
}

std::string fix_for_number(const Setting& setting) {
  const Unit& unit = *setting.tag->unit;
  const std::optional<Version> version = Version::parse(setting.text);
  if (version && &unit == &units::driver_number) {
    const bool is_cal = version->parts[0] == 1 && version->length == 3;
    Version capped = *version;
    capped.parts[1] = std::min(capped.parts[1], 99U);
    return fmt::format("write {:.0f}, or use <{}_driver>{}</{}_driver>",
                       is_cal ? units::cal_number.pack(*version) : unit.pack(capped),
                       setting.tag->name.substr(0, 3), setting.text,
                       setting.tag->name.substr(0, 3));
  }
  if (version && unit.is_version()) {
    return fmt::format("write {:.0f} for {}", unit.pack(*version), setting.text);
  }
  const std::optional<double> real = parse_real(setting.text);
  if (real && std::abs(*real) < 1e15 && *real == std::trunc(*real)) {
    return fmt::format("write {:.0f}", *real);
  }
  return unit.hint.empty() ? "write the number alone"
                           : fmt::format("write the number alone ({})", unit.hint);
}

Problem read_integer(Setting& setting) {
  const std::optional<std::int64_t> number = parse_c_integer(setting.text);
  const std::optional<std::int64_t> as_it_looks = parse_integer(setting.text);
  if (as_it_looks && number != as_it_looks) {
    return error_at(
        setting.line, "octal",
        fmt::format("<{}> holds {}, which BOINC takes for octal and {}", setting.tag->name,
                    setting.text, number ? fmt::format("reads as {}", *number) : "drops"),
        fmt::format("write {}", *as_it_looks));
  }
  if (!number) return bad_value(setting, "a whole number", fix_for_number(setting));
  if (!std::in_range<std::int32_t>(*number)) {
    return bad_value(setting, "within the 32 bits that BOINC keeps", "write at most 2147483647");
  }
  setting.number = static_cast<double>(*number);
  return std::nullopt;
}

Problem read_real(Setting& setting) {
  const std::optional<double> number = parse_c_real(setting.text);
  if (!number || !std::isfinite(*number)) {
    return bad_value(setting, "a number", fix_for_number(setting));
  }
  setting.number = *number;
  return std::nullopt;
}

Problem read_flag(Setting& setting, bool empty_element) {
  const std::optional<std::int64_t> number = empty_element ? 1 : parse_c_integer(setting.text);
  if (!number || (setting.text.empty() && !empty_element)) {
    return bad_value(setting, "1 or 0",
                     fmt::format("write <{}/> to turn it on, or leave it out", setting.tag->name));
  }
  setting.number = *number != 0 ? 1 : 0;
  return std::nullopt;
}

Problem read_regex(Setting& setting, RegexPool& regexes) {
  try {
    setting.regex = regexes.compile(setting.text);
    return std::nullopt;
  } catch (const std::invalid_argument& error) {
    return error_at(setting.line, "bad-regex",
                    fmt::format("<{}> holds {}, which is no usable regex: {}", setting.tag->name,
                                in_quotes(setting.text), error.what()),
                    "write a POSIX extended regex, with \\ before each literal ( [ { * + or ?");
  }
}

Problem read_drivers(Setting& setting) {
  constexpr auto names = names_of(Driver{});
  std::string list = to_lower(setting.text);
  std::ranges::replace(list, ',', ' ');
  const std::vector<std::string_view> words = split_words(list);
  if (words.size() == 1 && words.front() == "any") return std::nullopt;
  for (const std::string_view word : words) {
    const auto* const found = std::ranges::find(names, word == "ati" ? "amd" : word);
    if (found == names.end()) break;
    setting.drivers.push_back(static_cast<Driver>(found - names.begin()));
  }
  if (!words.empty() && setting.drivers.size() == words.size()) return std::nullopt;
  return bad_value(setting, "a list of OpenCL drivers",
                   fmt::format("write any, or some of: {}", fmt::join(names, " ")));
}

Problem read_gfx_targets(Setting& setting) {
  std::string list = setting.text;
  std::ranges::replace(list, ',', ' ');
  std::ranges::replace(list, ';', ' ');  // As CMake's lists have it.
  const std::vector<std::string_view> words = split_words(list);
  for (const std::string_view word : words) {
    if (const auto target = GfxTarget::parse(word)) setting.gfx_targets.push_back(*target);
  }
  if (!words.empty() && setting.gfx_targets.size() == words.size()) return std::nullopt;
  return bad_value(setting, "a list of gfx targets", "write each in full, such as gfx90a gfx1100");
}

}  // namespace

std::optional<std::int64_t> parse_c_integer(std::string_view text) {
  if (text.empty()) return 0;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  if (text.find_first_of("+- \t\n") != std::string_view::npos) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(text, base);
  return number && negative ? -*number : number;
}

std::optional<double> parse_c_real(std::string_view text) {
  if (const std::optional<double> number = parse_real(text)) return number;
  const std::optional<std::int64_t> hexadecimal = parse_c_integer(text);
  return hexadecimal ? std::optional(static_cast<double>(*hexadecimal)) : std::nullopt;
}

std::shared_ptr<const Regex> RegexPool::compile(const std::string& pattern) {
  if (const auto found = compiled_.find(pattern); found != compiled_.end()) return found->second;
  if (compiled_.size() == max_regexes) {
    throw CostlyRegex(fmt::format("the file has more regexes than the limit of {}", max_regexes));
  }
  return compiled_.emplace(pattern, std::make_shared<const Regex>(pattern)).first->second;
}

std::optional<LintFinding> read_value(Setting& setting, bool empty_element, RegexPool& regexes) {
  const Tag& tag = *setting.tag;
  if (setting.text.size() > boinc_text_bytes) {
    return bad_value(setting, fmt::format("within the limit of {} bytes", boinc_text_bytes),
                     "shorten it");
  }
  if (empty_element && (tag.type == Type::integer || tag.type == Type::real)) {
    return bad_value(setting, "a number", fmt::format("write <{0}>NUMBER</{0}>", tag.name));
  }
  switch (tag.type) {
    case Type::flag:
      return read_flag(setting, empty_element);
    case Type::integer:
      return read_integer(setting);
    case Type::real:
      return read_real(setting);
    case Type::regex:
      return read_regex(setting, regexes);
    case Type::drivers:
      return read_drivers(setting);
    case Type::gfx_targets:
      return read_gfx_targets(setting);
    case Type::version:
      setting.version = Version::parse(setting.text).value_or(Version{});
      if (setting.version.length != 0) return std::nullopt;
      return bad_value(setting, "a dotted version", "write up to four numbers, such as 535.104.05");
    default:
      return std::nullopt;
  }
}

TagValue::TagValue(TagName name, double number) : TagValue(name, fmt::format("{}", number)) {}

Definition define(std::string_view name, const std::vector<TagValue>& values) {
  Definition definition{.name = std::string(name)};
  RegexPool regexes;
  for (const TagValue& each : values) {
    Setting setting{.tag = &tag_named(each.tag), .text = each.value};
    if (Problem problem = read_value(setting, false, regexes)) {
      definition.errors.push_back(std::move(*problem));
    } else {
      definition.settings.push_back(std::move(setting));
    }
  }
  return definition;
}

LintFinding unknown_tag(std::string_view name, int line) {
  static const auto names = [] {
    std::vector<std::string_view> all;
    for (const Section& section : sections()) {
      for (const Tag& tag : section.tags) {
        if (tag.stands_in_a_class()) all.push_back(tag.name);
      }
    }
    return all;
  }();
  std::string_view nearest = nearest_word(name, names);
  const auto longer =
      std::ranges::find_if(names, [&](auto each) { return each.starts_with(name); });
  if (nearest.empty() && name.size() > 4 && longer != names.end()) nearest = *longer;
  std::string fix = nearest.empty() ? "remove it, since BOINC ignores it too"
                                    : fmt::format("did you mean <{}>?", nearest);
  if (name.starts_with("max_") && nearest.starts_with("min_") &&
      name.substr(4) == nearest.substr(4)) {
    fix = fmt::format(
        "for an upper bound, put <{}> inside <none_of>, unless BOINC's scheduler reads this file: "
        "it would take that for a lower bound",
        nearest);
  }
  constexpr std::size_t longest = 80;
  return error_at(line, "unknown-tag", fmt::format("unknown tag <{}>", name.substr(0, longest)),
                  fix);
}

}  // namespace hostfit::engine
