#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "hardware/plain_words.hpp"
#include "table/tag.hpp"

namespace hostfit::engine {
namespace {

struct Entry {
  const Tag* tag;
  std::size_t rank;
};

const std::unordered_map<std::string_view, Entry>& index() {
  static const auto entries = [] {
    std::unordered_map<std::string_view, Entry> all;
    for (const Section& section : sections()) {
      for (const Tag& tag : section.tags) all.emplace(tag.name, Entry{&tag, all.size()});
    }
    return all;
  }();
  return entries;
}

}  // namespace

std::span<const Section> sections() {
  static const auto all = std::to_array<Section>({
      {"The class", structure_tags()},
      {"Which device", device_choice_tags()},
      {"OpenCL", opencl_tags()},
      {"GPUs", gpu_tags()},
      {"Driver versions", driver_tags()},
      {"CPU", cpu_tags()},
      {"Operating system and client", system_tags()},
      {"VirtualBox, WSL and Docker", virtualisation_tags()},
      {"Account and job", account_tags()},
      {"Stock classes", stock_tags()},
      {"What a build needs", build_tags()},
      {"Groups", group_tags()},
      {"Usage", usage_tags()},
  });
  return all;
}

const Tag* find_tag(std::string_view name) {
  const auto found = index().find(name);
  return found == index().end() ? nullptr : found->second.tag;
}

const Tag& tag_named(TagName name) { return *index().at(name).tag; }

std::size_t rank_of(const Tag& tag) { return index().at(tag.name).rank; }

const Setting* Setting::member(TagName name) const {
  const auto found =
      std::ranges::find_if(members.rbegin(), members.rend(),
                           [&](const Setting& each) { return each.tag->name == name.text; });
  return found == members.rend() ? nullptr : &*found;
}

Level level_of(const Setting& condition) {
  if (condition.tag->type != Type::group) return condition.tag->check.level;
  const auto on_device = [](const Setting& each) { return level_of(each) == Level::device; };
  return std::ranges::any_of(condition.members, on_device) ? Level::device : Level::host;
}

std::string subject_of(const Setting& condition) {
  const bool is_feature = condition.tag->type == Type::feature;
  return fmt::format(fmt::runtime(condition.tag->subject),
                     is_feature ? plain_words::feature_as_written(condition.text) : condition.text);
}

std::string complaint_of(const Setting& condition, const Subject& subject) {
  const Check& check = condition.tag->check;
  std::string have = check.have(condition, subject);
  if (check.is_sentence) return have;
  if (check.need_is_obvious && judge(condition, subject) == Outcome::unknown) {
    return fmt::format("this kind of report says nothing of {}", subject_of(condition));
  }
  if (check.need_is_obvious) return fmt::format("{} is {}", subject_of(condition), have);
  return fmt::format("{} is {}; it must be {}", subject_of(condition), have, check.need(condition));
}

}  // namespace hostfit::engine
