#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judging/usage.hpp"
#include "lint/rules.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::engine {
namespace {

/// The type that a brand, an interface or a slip of the hand stands for. Empty when none.
std::string_view gpu_type_meant_by(const std::string& lower) {
  if (contains(lower, "geforce") || contains_word("cuda quadro tesla rtx gtx", lower))
    return "nvidia";
  if (contains(lower, "radeon") || contains_word("cal rocm hip instinct firepro", lower))
    return "amd";
  if (contains_word("arc iris xe uhd", lower)) return "intel";
  if (lower == "metal") return "apple_gpu";
  return nearest_word(lower, {"nvidia", "amd", "ati", "intel", "intel_gpu", "apple", "apple_gpu"});
}

void review_metal_level(const Setting& setting, Review& review) {
  if (setting.number < 10) return;
  const double level =
      std::floor(setting.number / std::pow(10, std::floor(std::log10(setting.number))));
  review.error(setting.line, "wrong-unit", "Metal's levels have one digit, so no host can match",
               fmt::format("did you mean {}?", level));
}

void review_gpu_type(const Setting& setting, Review& review) {
  if (review.target.kind != Target::Kind::type_name) return;
  const std::string& type = setting.text;
  const std::string lower = to_lower(type);
  if (lower == cpu_resource) {
    review.error(setting.line, "no-host", "no coprocessor has the type CPU, so no host can match",
                 "remove <gpu_type> for a CPU class");
    return;
  }
  const std::string_view meant = gpu_type_meant_by(lower);
  if (meant.empty()) return;
  const std::string fix = fmt::format("did you mean {}?", meant);
  if (!review.target.resource.empty()) {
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

void review_value(const Setting& setting, Review& review) {
  const Tag& tag = *setting.tag;
  if (tag.type == Type::integer || tag.type == Type::real) review_number(setting, review);
  if (tag.type == Type::feature) review_feature(setting, review);
  if (tag.name == tags::gpu_type) review_gpu_type(setting, review);
  if (tag.name == tags::min_metal_support) review_metal_level(setting, review);
  if (tag.name == "opencl_extension") review_extension(setting, review);
  if (tag.name == tags::cmdline) review_cmdline(setting, review);
  if (tag.type == Type::regex) review_regex(setting, review);
  if (tag.type == Type::version) review_dotted_driver(setting, review);
  for (const Setting& member : setting.members) review_value(member, review);
}

void review_repeats(Review& review) {
  for (const Setting& setting : review.definition.settings) {
    const Setting* const counted = review.settings.find(TagName(setting.tag->name));
    const bool both_own =
        setting.line >= review.definition.line && !review.settings.has(tags::extends);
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
    const std::string inert = why_inert(*setting, review.settings, review.target);
    if (inert.empty() || review.is_parent) review_value(*setting, review);
    // Where one of hostfit's own tags has no effect, the class already has an error.
    if (setting->tag->origin != Origin::boinc || !says_something(*setting) || review.is_parent)
      continue;
    if (!inert.empty()) {
      review.warn(setting->line, "no-effect",
                  fmt::format("<{}> has no effect {}", setting->tag->name, inert),
                  inert.starts_with("without") ? "add that tag, or remove this one" : "remove it");
    }
  }
}

}  // namespace hostfit::engine
