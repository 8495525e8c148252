#include <fmt/format.h>

#include "model/enum_names.hpp"
#include "table/tag.hpp"

namespace hostfit::engine {
namespace {

constexpr std::string_view introduction = R"(# Plan class tags

<!-- Generated from the condition table in plan_classes/table. To refresh it, run
     plan_classes_test with HOSTFIT_UPDATE_DOCS=1. -->

Every tag that a `<plan_class>` may hold. [The guide](plan-classes.md) shows them at work.

A host matches a class when no condition refuses it. Bounds include their value, and a bound of 0
is no bound. A figure that the host does not report meets a maximum but no minimum. Tags marked
*new* are hostfit's own: BOINC's scheduler ignores them, and so does `--boinc-exact`.
Where BOINC's scheduler reads the same file, leave them out: `lint --boinc-exact` says what it would
do with each.

| type | how it is written |
|---|---|
| flag | `<x/>` or `<x>1</x>` is on, `<x>0</x>` is off. |
| integer | A whole number, with no leading 0. |
| real | A number such as `0.5` or `1e12`. |
| text | At most 255 bytes. Space at both ends is dropped. |
| regex | POSIX extended, case-sensitive, found anywhere in the text. |
| version | Up to four numbers joined by dots, compared part by part. |
| drivers | `any`, or a list with spaces or commas of: {}. |
| targets | A list with spaces or commas of AMD's gfx targets, such as `gfx90a gfx1100`. |
| tags | Other tags, inside this one. |
)";

std::string_view name_of_type(Type type) {
  constexpr std::array names{"flag",    "integer", "real",    "text", "text", "regex",
                             "version", "drivers", "targets", "tags", "tags"};
  return names.at(static_cast<std::size_t>(type));
}

std::string applies_to(const Tag& tag) {
  if (tag.origin == Origin::part) return "inside `exclude_driver`";
  constexpr std::array scopes{"any class", "CPU classes", "GPU classes", "GPU or OpenCL classes",
                              "NVIDIA",    "AMD",         "Apple"};
  const std::string_view scope = scopes.at(static_cast<std::size_t>(tag.scope));
  if (tag.needs.text.empty()) return std::string(scope);
  if (tag.origin == Origin::hostfit) return fmt::format("{}; implies `{}`", scope, tag.needs.text);
  return fmt::format("{} with `{}`", scope, tag.needs.text);
}

std::string row_of(const Tag& tag) {
  const bool is_new = tag.origin == Origin::hostfit || tag.origin == Origin::part;
  const bool shows_unit = !tag.unit->hint.empty() && tag.unit != &units::cpus;
  return fmt::format("| `{}`{} | {}{}{} | {} | {} |\n", tag.name, is_new ? " *new*" : "",
                     name_of_type(tag.type), tag.repeats ? ", repeats" : "",
                     shows_unit ? fmt::format(" ({})", tag.unit->hint) : "", applies_to(tag),
                     tag.doc);
}

}  // namespace

std::string tag_reference() {
  constexpr auto drivers = names_of(Driver{});
  std::string page = fmt::format(introduction, fmt::format("`{}`", fmt::join(drivers, "`, `")));
  for (const Section& section : sections()) {
    std::string rows;
    for (const Tag& tag : section.tags) {
      if (tag.origin != Origin::stock && tag.origin != Origin::implied) rows += row_of(tag);
    }
    if (rows.empty()) continue;
    page += fmt::format("\n## {}\n\n| tag | type | acts in | meaning |\n|---|---|---|---|\n{}",
                        section.title, rows);
  }
  return page;
}

}  // namespace hostfit::engine
