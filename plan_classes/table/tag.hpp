#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/internals.hpp"
#include "facts/facts.hpp"
#include "hardware/amd.hpp"
#include "table/names.hpp"
#include "table/regex.hpp"
#include "table/units.hpp"

// The condition table. Reading, matching, explaining, linting and the reference page all go by
// its rows, so they cannot disagree.
namespace hostfit::engine {

struct Tag;
struct Change;
struct FeatureReport;

/// A tag and its value in one class. Each type of value has its own member.
struct Setting {
  const Tag* tag = nullptr;
  int line = 0;
  std::string text;   ///< As written.
  double number = 0;  ///< 1 or 0 for a flag.
  Version version;
  std::vector<Driver> drivers;
  std::vector<GfxTarget> gfx_targets;
  std::vector<CudaCode> cuda_codes;
  std::vector<AmdCode> amd_codes;
  Feature feature;
  const FeatureReport* feature_report = nullptr;
  std::shared_ptr<const Regex> regex;
  std::vector<Setting> members;

  [[nodiscard]] const Setting* member(TagName name) const;
};

/// What a condition is asked about.
struct Subject {
  const PlanClass& plan_class;
  const HostFacts& host_facts;
  const Facts& facts;
  const Context& context;
  const Device* device = nullptr;  ///< Set for the conditions on a device.
};

enum class Level { host, device };
enum class Bound { none, least, most };

/// How a condition judges, and its words: "<subject> is <have>; it must be <need>".
struct Check {
  Level level = Level::host;
  Outcome (*judge)(const Setting&, const Subject&) = nullptr;
  std::string (*need)(const Setting&) = nullptr;
  std::string (*have)(const Setting&, const Subject&) = nullptr;
  Bound bound = Bound::none;
  /// Whether the host gave the figure that is compared. Null in other checks.
  bool (*has_figure)(const Subject&) = nullptr;
  bool need_is_obvious = false;  ///< "Docker is not installed" is a whole reason.
  bool is_sentence = false;      ///< `have` gives the whole reason.
};

/// Changes a copy of the host so that the condition may pass, and says what was done. Empty when
/// it is not in the volunteer's power.
using Remedy = std::string (*)(const Setting&, Change&);

enum class Type {
  flag,
  integer,
  real,
  text,
  feature,
  regex,
  version,
  drivers,
  gfx_targets,
  group,
  record
};

enum class Origin {
  boinc,
  old_boinc,  ///< BOINC's servers obey it up to release 1.4, and later ones ignore it.
  hostfit,
  part,     ///< Stands only inside a record.
  stock,    ///< Says what BOINC's built-in classes do. No file may use it.
  implied,  ///< Never written: compiling a class adds it.
};

/// The classes in which a tag has any effect.
enum class Scope { any, cpu, gpu, gpu_or_opencl, nvidia, amd, apple };

struct Tag {
  std::string_view name;
  Type type = Type::flag;
  Origin origin = Origin::boinc;
  Scope scope = Scope::any;
  TagName needs;         ///< A flag without which it has no effect.
  TagName shown_as;      ///< The tag that reasons name, if not its own.
  bool repeats = false;  ///< Whether repeats add up; otherwise the last one counts.
  const Unit* unit = &units::number;
  std::string_view subject;  ///< What it is about. "{}" stands for the value.
  Check check;               ///< Left empty in a tag that is no condition.
  Remedy remedy = nullptr;
  /// For a condition that only other hardware can meet: the words after "a GPU with" or "a machine
  /// with". "{need}" stands for the check's, and "{value}" for the text as written.
  std::string_view hardware;
  std::string_view doc;

  [[nodiscard]] bool is_condition() const { return check.judge != nullptr; }
  /// Whether a file may put it directly inside a `<plan_class>`.
  [[nodiscard]] bool stands_in_a_class() const {
    return origin == Origin::boinc || origin == Origin::old_boinc || origin == Origin::hostfit;
  }
  [[nodiscard]] std::string_view shown() const {
    return shown_as.text.empty() ? name : shown_as.text;
  }
};

struct Section {
  std::string_view title;
  std::span<const Tag> tags;
};

/// The table. Conditions decide in this order.
std::span<const Section> sections();
/// Null when there is no such tag, of any origin.
const Tag* find_tag(std::string_view name);
const Tag& tag_named(TagName name);
/// The tag's place in the table.
std::size_t rank_of(const Tag& tag);

// The sections, each defined beside the checks that it needs.
std::span<const Tag> structure_tags();
std::span<const Tag> device_choice_tags();
std::span<const Tag> cpu_tags();
std::span<const Tag> system_tags();
std::span<const Tag> virtualisation_tags();
std::span<const Tag> account_tags();
std::span<const Tag> opencl_tags();
std::span<const Tag> gpu_tags();
std::span<const Tag> driver_tags();
std::span<const Tag> stock_tags();
std::span<const Tag> build_tags();
std::span<const Tag> group_tags();
std::span<const Tag> usage_tags();

inline Outcome judge(const Setting& condition, const Subject& subject) {
  return condition.tag->check.judge(condition, subject);
}

/// A group is about a device when any of its members is.
Level level_of(const Setting& condition);
/// Such as "GPU memory", or "CPU feature avx2".
std::string subject_of(const Setting& condition);
/// "macOS 13 or later" or, where volunteers know no better words, "GPU memory: at least 4096 MiB".
std::string requirement_of(const Setting& condition);
/// The cards that a bound on the compute capability admits, or the drivers that offer a least
/// version of CUDA. Empty for any other bound.
std::string meaning_of_bound(const Setting& bound);
/// The tag's `hardware`, filled in.
std::string hardware_words(const Setting& condition);
/// "GPU memory is 2048 MiB; it must be at least 4096 MiB".
std::string complaint_of(const Setting& condition, const Subject& subject);

/// docs/plan-class-tags.md.
std::string tag_reference();

}  // namespace hostfit::engine
