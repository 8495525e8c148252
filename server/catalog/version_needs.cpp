#include "catalog/version_needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "catalog/project_files.hpp"
#include "engine/build_needs.hpp"
#include "engine/internals.hpp"
#include "hardware/feature_names.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

[[noreturn]] void fail_on_value(const xml::Element& element, std::string_view wanted) {
  element.fail(fmt::format("<{}> holds {}, which is not {}", element.name(),
                           in_quotes(element.raw()), wanted));
}

const NeedKindTraits& need_kind_of(const xml::Element& element) {
  std::vector<std::string_view> names;
  for (const NeedKindTraits& kind : need_kinds()) {
    if (kind.name == element.name()) return kind;
    names.push_back(kind.name);
  }
  const std::string_view nearest = nearest_word(to_lower(element.name()), names);
  element.fail(fmt::format("<{}> is no kind of need; {}", element.name(),
                           nearest.empty() ? fmt::format("the kinds are {}", fmt::join(names, ", "))
                                           : fmt::format("did you mean <{}>?", nearest)));
}

/// A misspelt feature would refuse every host.
std::string read_needed_feature(const xml::Element& element) {
  const std::string word = to_lower(element.text());
  for (const std::string_view row : feature_spellings()) {
    if (contains_word(row, word)) return std::string(row.substr(0, row.find(' ')));
  }
  fail_on_value(element, "a known CPU feature such as avx2");
}

Version windows_kernel_of(const Version& written) {
  constexpr auto releases = std::to_array<std::pair<Version, Version>>({
      {Version::of(7), Version::of(6, 1)},
      {Version::of(8), Version::of(6, 2)},
      {Version::of(8, 1), Version::of(6, 3)},
      {Version::of(11), Version::of(10, 0, 22000)},
  });
  const auto* const row = std::ranges::find(releases, written, &std::pair<Version, Version>::first);
  return row != releases.end() ? row->second : written;
}

/// The ranges catch BOINC's packed numbers, such as 217 for glibc 2.17.
std::string read_needed_version(const xml::Element& element, NeedKind kind) {
  struct Range {
    NeedKind kind;
    std::uint32_t least;
    std::uint32_t most;
    std::string_view example;
  };
  constexpr auto ranges = std::to_array<Range>({{NeedKind::glibc, 2, 2, "2.17"},
                                                {NeedKind::libstdcxx, 3, 3, "3.4.29"},
                                                {NeedKind::windows, 5, 11, "7, 8.1 or 10"},
                                                {NeedKind::macos, 10, 40, "10.15 or 13"},
                                                {NeedKind::cuda_version, 1, 30, "12.4"}});
  const Range& range = *std::ranges::find(ranges, kind, &Range::kind);
  const std::optional<Version> version = Version::parse(element.text());
  if (!version || version->parts[0] < range.least || version->parts[0] > range.most ||
      version->parts[1] > 99) {
    fail_on_value(element, fmt::format("a version such as {}", range.example));
  }
  return to_string(kind == NeedKind::windows ? windows_kernel_of(*version) : *version);
}

std::string read_needed_codes(const xml::Element& element, NeedKind kind) {
  std::string text = to_lower(element.text());
  std::ranges::replace(text, ',', ' ');
  const std::vector<std::string_view> words = split_words(text);
  const bool is_cuda = kind == NeedKind::cuda_code;
  const auto is_code = [&](std::string_view word) {
    return is_cuda ? CudaCode::parse(word).has_value() : AmdCode::parse(word).has_value();
  };
  if (words.empty() || !std::ranges::all_of(words, is_code)) {
    fail_on_value(element,
                  is_cuda ? "a list such as sm_80 compute_80" : "a list such as gfx90a gfx1100");
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string read_need_value(const xml::Element& element, const NeedKindTraits& kind) {
  switch (kind.value) {
    case NeedKindTraits::Value::none:
      if (!element.raw().empty()) element.fail(fmt::format("write it as <{}/>", kind.name));
      return {};
    case NeedKindTraits::Value::version:
      return read_needed_version(element, kind.kind);
    case NeedKindTraits::Value::choices:
      return read_needed_codes(element, kind.kind);
    case NeedKindTraits::Value::name:
      break;
  }
  if (kind.kind == NeedKind::cpu_feature) return read_needed_feature(element);
  if (element.raw().empty()) fail_on_value(element, "a name");
  return element.text();
}

bool has_one_value(NeedKind kind) { return traits_of(kind).value != NeedKindTraits::Value::name; }

}  // namespace

void read_need_amendments(const xml::Element& element, AppVersion& version) {
  const bool adds = element.name() == "needs";
  if (element.begin() == element.end() && !element.raw().empty()) {
    fail_on_value(element, "a tag such as <cpu_feature>avx2</cpu_feature>");
  }
  for (const xml::Element child : element) {
    const NeedKindTraits& kind = need_kind_of(child);
    if (adds && (kind.kind == NeedKind::whole_file || kind.kind == NeedKind::machine)) {
      child.fail(fmt::format("<{}> can stand only in <does_not_need>", kind.name));
    }
    const bool names_all = !adds && child.raw().empty();
    (adds ? version.added_needs : version.waived_needs)
        .push_back({kind.kind, names_all ? "" : read_need_value(child, kind), true,
                    std::string(description_file), "it says so"});
  }
}

void read_binaries(AppVersion& version, FileCache& files) {
  for (AppFile& file : version.files) file.binary = files.binary(file.path);
}

binaries::Needs needs_of(const AppVersion& version) {
  binaries::Needs needs;
  const auto main = std::ranges::find(version.files, true, &AppFile::main_program);
  const auto is_read = [](const AppFile& file) { return file.binary != nullptr; };
  if (main != version.files.end() && std::ranges::all_of(version.files, is_read)) {
    std::vector<binaries::ShippedFile> files;
    files.reserve(version.files.size());
    for (const AppFile& file : version.files)
      files.push_back({file.name, file.open_name, file.binary});
    needs = binaries::needs_of(files, main - version.files.begin(), version.platform);
  }
  for (const Need& waived : version.waived_needs) {
    std::erase_if(needs.needs, [&](const Need& need) {
      return need.kind == waived.kind && (waived.value.empty() || has_one_value(need.kind) ||
                                          equals_any_case(need.value, waived.value));
    });
  }
  for (const Need& added : version.added_needs) {
    std::erase_if(needs.needs, [&](const Need& need) {
      return need.kind == added.kind && has_one_value(need.kind);
    });
    needs.add(added);
  }
  return needs;
}

void set_rules(AppVersion& version, std::shared_ptr<const PlanClass> plan_class) {
  if (!version.has_own_rollout) {
    version.rollout_percent = plan_class ? rollout_percent_of(*plan_class) : std::nullopt;
  }
  version.rules = with_needs(std::move(plan_class), version.needs.needs, version.platform);
}

}  // namespace hostfit::server
