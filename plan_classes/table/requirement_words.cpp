#include <fmt/format.h>

#include <string>
#include <vector>

#include "hardware/plain_words.hpp"
#include "table/checks.hpp"

// What a condition asks for, in the words by which volunteers know their machines.
namespace hostfit::engine {
namespace {

std::string with_direction(const Setting& bound, std::string_view version) {
  return fmt::format("{} or {}", version,
                     bound.tag->check.bound == Bound::least ? "later" : "earlier");
}

/// Empty for a bound that has no better words than its subject and its number.
std::string bound_in_words(const Setting& bound) {
  const Unit* const unit = bound.tag->unit;
  if (bound.tag->type == Type::version) return with_direction(bound, "driver " + bound.text);
  if (bound.number <= 0) return {};
  if (unit == &units::os_version) return bound.tag->check.need(bound);
  if (unit == &units::x86_64_level && bound.number <= unit->most) {
    const auto level = static_cast<std::uint32_t>(bound.number);
    return fmt::format("a CPU with {} (x86-64 level {})", plain_words::feature_of_level(level),
                       level);
  }
  if (!unit->is_version()) return {};
  const std::string version = to_string(unit->unpack(bound.number));
  const std::string meaning = meaning_of_bound(bound);
  if (!meaning.empty()) {
    const bool is_least = bound.tag->check.bound == Bound::least;
    return fmt::format("{} ({} {}{})", meaning,
                       unit == &units::cuda_version ? "CUDA" : "compute capability", version,
                       is_least ? "" : " at most");
  }
  if (unit == &units::driver_number && bound.number < units::cal_number.least) {
    return with_direction(bound, fmt::format("driver {:.2f}", bound.number / 100));
  }
  if (unit == &units::opencl_version) return with_direction(bound, "OpenCL " + version);
  if (unit == &units::android_version) return with_direction(bound, "Android " + version);
  return {};
}

std::string phrase_of(const Setting& condition);

std::string group_in_words(const Setting& group) {
  std::vector<std::string> parts;
  for (const Setting& member : group.members) {
    const bool is_compound = member.tag->type == Type::group && member.members.size() > 1;
    const bool needs_brackets = is_compound && group.members.size() > 1;
    parts.push_back(needs_brackets ? "(" + phrase_of(member) + ")" : phrase_of(member));
  }
  const bool is_ruled_out = group.tag->name == tags::none_of;
  if (parts.size() < 2) {
    return (is_ruled_out ? "not " : "") + (parts.empty() ? "anything" : parts.front());
  }
  if (is_ruled_out) return fmt::format("neither {}", fmt::join(parts, " nor "));
  if (group.tag->name == tags::any_of) return fmt::format("either {}", fmt::join(parts, ", or "));
  return fmt::format("{}{}", parts.size() == 2 ? "both " : "", fmt::join(parts, " and "));
}

/// Empty for a condition that has no better words than its subject and its need.
std::string in_plain_words(const Setting& condition) {
  const Tag& tag = *condition.tag;
  if (tag.type == Type::group) return group_in_words(condition);
  if (tag.type == Type::feature) return "a CPU with " + plain_words::feature(condition.text);
  if (tag.name == tags::working_driver) return "an OpenCL driver that has not failed a test";
  // What a build needs is in such words already.
  return tag.check.bound == Bound::none || tag.check.is_sentence ? "" : bound_in_words(condition);
}

/// The same, fit to stand inside a group's sentence.
std::string phrase_of(const Setting& condition) {
  if (std::string words = in_plain_words(condition); !words.empty()) return words;
  const Tag& tag = *condition.tag;
  if (tag.check.need == need_present) return subject_of(condition);
  if (tag.type == Type::regex) {
    return fmt::format("the {} matching /{}/", subject_of(condition), condition.text);
  }
  if (!tag.hardware.empty()) {
    return fmt::format("{} with {}",
                       level_of(condition) == Level::device ? "a device" : "a machine",
                       hardware_words(condition));
  }
  return fmt::format("{} {}", subject_of(condition), tag.check.need(condition));
}

}  // namespace

std::string meaning_of_bound(const Setting& bound) {
  const Unit* const unit = bound.tag->unit;
  if (bound.number < unit->least) return {};
  const Version version = unit->unpack(bound.number);
  const bool is_least = bound.tag->check.bound == Bound::least;
  if (unit == &units::compute_capability) {
    return is_least ? std::string(plain_words::cards_from(version))
                    : plain_words::cards_up_to(version);
  }
  return unit == &units::cuda_version && is_least ? plain_words::drivers_for_cuda(version) : "";
}

std::string hardware_words(const Setting& condition) {
  const bool is_feature = condition.tag->type == Type::feature;
  return fmt::format(fmt::runtime(condition.tag->hardware),
                     fmt::arg("need", condition.tag->check.need(condition)),
                     fmt::arg("value", is_feature ? plain_words::feature_as_written(condition.text)
                                                  : condition.text));
}

std::string requirement_of(const Setting& condition) {
  if (std::string words = in_plain_words(condition); !words.empty()) return words;
  return fmt::format("{}: {}", subject_of(condition), condition.tag->check.need(condition));
}

}  // namespace hostfit::engine
