#include "cli/lint_project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "catalog/class_files.hpp"
#include "catalog/project_files.hpp"
#include "catalog/undefined_classes.hpp"
#include "cli/lint_builds.hpp"
#include "cli/lint_steering.hpp"
#include "decide/rollout.hpp"
#include "engine/exporting.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "model/platforms.hpp"
#include "model/resources.hpp"
#include "steering/views.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

using LocatedFindings = std::vector<LocatedFinding>;

/// A host gets a version only if it names the platform letter for letter.
std::optional<LintFinding> doubt_platform(std::string_view name) {
  const std::span<const std::string_view> known = well_known_platforms();
  if (std::ranges::count(known, name) > 0) return std::nullopt;
  LintFinding finding{
      .code = "unknown-platform",
      .message = fmt::format("no client is known to report the platform {}", in_quotes(name))};
  const PlatformTraits traits = traits_of_platform(name);
  const std::string_view nearest = nearest_word(name, {known.begin(), known.end()});
  const auto start = std::ranges::find_if(known, [&](std::string_view each) {
    return name.starts_with(each) && name.find_first_of("_-", each.size()) == each.size();
  });
  const auto alike = std::ranges::find(known, traits, traits_of_platform);
  const bool is_vague = traits.os == Os::unknown || traits.cpu == CpuFamily::unknown;
  const PlatformTraits of_nearest = traits_of_platform(nearest);
  // Clients for the BSDs and for 32-bit ARM report names of their own that differ by a letter or
  // two.
  const bool is_slip = !nearest.empty() && !contains(name, "bsd") && !name.starts_with("armv") &&
                       (is_vague || (traits.os == of_nearest.os && traits.cpu == of_nearest.cpu));
  if (start != known.end()) {
    finding.fix = fmt::format("two underscores come before a plan class: {}__{}", *start,
                              name.substr(start->size() + 1));
  } else if (is_slip) {
    finding.fix = fmt::format("did you mean {}?", nearest);
  } else {
    // A project may make up a platform, for volunteers to name in <alt_platform>.
    finding.severity = Severity::warning;
    finding.fix = !is_vague && alike != known.end()
                      ? fmt::format("did you mean {}?", *alike)
                      : "only a client that is set to this very name gets its versions";
  }
  return finding;
}

std::vector<fs::path> folders_within(const fs::path& folder, int depth) {
  if (!fs::is_directory(folder)) return {};
  if (depth == 0) return {folder};
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : visible_entries(folder)) {
    for (fs::path& each : folders_within(entry.path(), depth - 1)) found.push_back(std::move(each));
  }
  return found;
}

void lint_platforms(const Project& project, LocatedFindings& all) {
  const fs::path listing = project.folder / "project.xml";
  std::string text;
  for (const std::string& name : project.settings.known_platforms) {
    std::optional<LintFinding> finding = doubt_platform(name);
    if (!finding) continue;
    if (text.empty()) text = read_file(listing, max_class_file_bytes);
    const std::string_view before = std::string_view(text).substr(0, text.find(name));
    if (before.size() < text.size())
      finding->line = 1 + static_cast<int>(std::ranges::count(before, '\n'));
    all.push_back({listing.string(), std::move(*finding)});
  }
  // The catalog passes over a folder whose platform project.xml lacks, so the tree itself is read.
  for (const fs::path& folder : folders_within(project.folder / "apps", 3)) {
    if (!Version::parse(folder.parent_path().filename().string())) continue;
    const std::string name = folder.filename();
    if (std::optional<LintFinding> finding = doubt_platform(name.substr(0, name.find("__")))) {
      all.push_back({folder.string(), std::move(*finding)});
    }
  }
}

void lint_unknown_classes(const Project& project, LocatedFindings& all) {
  for (const AppVersion* version : versions_without_class(project)) {
    all.push_back(
        {place_of(project, *version),
         {0, Severity::error, "unknown-class", version->plan_class, class_fault(*version->rules),
          "no host gets this version until the class exists"}});
  }
}

/// What BOINC's scheduler would do with a class that is not in the file. Empty if as hostfit does.
std::string boincs_way_with_stock(const std::string& name, bool has_file) {
  if (has_file)
    return "has no stock classes once there is a plan_class_spec.xml, so it would refuse every "
           "host";
  const auto in_boinc = ClassSet::stock(Dialect::boinc_exact).find(name);
  if (!class_fault(*in_boinc).empty())
    return "has no stock class of this name, so it would refuse every host";
  const std::vector<Requirement> asked = requirements(*in_boinc);
  if (asked.empty() && contains(name, "wsl"))
    return "projects no speed for this stock class, so it would never choose the version";
  if (std::ranges::count(asked, "opencl_driver", &Requirement::tag) == 0) return {};
  return "asks for a driver's name that no driver has, so it would refuse every host";
}

/// The classes in plan_class_spec.xml.
std::vector<std::string> classes_for_boinc(const Project& project) {
  if (!project.boinc_classes) return {};
  if (project.class_file.filename() == boinc_class_file) return project.classes.names();
  const std::optional<Project> own = unsteered_view(project);
  return own ? own->classes.names() : std::vector<std::string>();
}

void lint_stock_classes_for_boinc(const Project& project, LocatedFindings& all) {
  const bool has_file = project.boinc_classes.has_value();
  const std::vector<std::string> names = classes_for_boinc(project);
  const std::set<std::string> defined(names.begin(), names.end());
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.deprecated || version.plan_class.empty() ||
          defined.contains(version.plan_class) || !class_fault(*version.rules).empty()) {
        continue;
      }
      const std::string way = boincs_way_with_stock(version.plan_class, has_file);
      if (way.empty()) continue;
      all.push_back(
          {place_of(project, version),
           {0, Severity::error, "boinc-misreads", version.plan_class, "BOINC's scheduler " + way,
            fmt::format("define {} in plan_class_spec.xml, with BOINC's tags",
                        in_quotes(version.plan_class))}});
    }
  }
}

std::string_view resource_named_by(const AppVersion& version) {
  return version.rules ? defined_resource(*version.rules) : cpu_resource;
}

/// The highest earlier version for the same platform and resource, if all of those are withdrawn.
const AppVersion* withdrawn_predecessor(const App& app, const AppVersion& version) {
  const AppVersion* highest = nullptr;
  for (const AppVersion& other : app.versions) {
    if (other.number >= version.number || other.platform != version.platform ||
        resource_named_by(other) != resource_named_by(version)) {
      continue;
    }
    if (!is_withdrawn(app, other)) return nullptr;
    if (highest == nullptr) highest = &other;
  }
  return highest;
}

void lint_rollouts(const Project& project, LocatedFindings& all) {
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!is_partly_rolled_out(version) || is_retired(app, version)) continue;
      const AppVersion* const before = withdrawn_predecessor(app, version);
      if (before == nullptr) continue;
      all.push_back(
          {place_of(project, version),
           {0, Severity::warning, "rollout-strands-hosts", version.plan_class,
            fmt::format("it goes to {:g}% of hosts, and the others cannot keep {}, which is {}",
                        *version.rollout_percent, label_of(*before),
                        before->deprecated ? "deprecated" : "below the app's min_version"),
            "keep the version before until <rollout_percent> is 100"}});
    }
  }
}

/// Which scheduler the project is linted for, besides hostfit's own.
struct LintTarget {
  bool is_plain_boinc = false;
  bool is_steered_boinc = false;
};

LintTarget lint_target_of(const fs::path& folder, Dialect dialect, bool steers) {
  const fs::path spec = folder / boinc_class_file;
  if (steers || (fs::exists(spec) && is_exported(read_file(spec, max_class_file_bytes)))) {
    return {.is_steered_boinc = true};
  }
  return {.is_plain_boinc = dialect == Dialect::boinc_exact || fs::exists(folder / "cgi-bin")};
}

void lint_programs(const Project& project, const LintTarget& target, LocatedFindings& all) {
  const Dialect dialect = target.is_plain_boinc ? Dialect::boinc_exact : Dialect::corrected;
  for (LocatedFinding& each : lint_builds(project, dialect)) {
    // The marks bring a program's needs to a steered scheduler.
    const bool is_enforced = target.is_steered_boinc && !each.finding.plan_class.empty();
    if (!is_enforced || each.finding.code != "class-too-loose") all.push_back(std::move(each));
  }
}

/// For a project that shows no sign of steering, all of these are notes.
void lint_for_gateway(const Project& project, const LintTarget& target, LocatedFindings& all) {
  const bool means_to_steer =
      target.is_steered_boinc || project.class_file.filename() == hostfit_class_file;
  LocatedFindings found = lint_steered_rollouts(project);
  if (means_to_steer || target.is_plain_boinc) {
    std::ranges::move(lint_steering(project), std::back_inserter(found));
  }
  for (LocatedFinding& each : found) {
    if (!means_to_steer) each.finding.severity = Severity::note;
    all.push_back(std::move(each));
  }
}

}  // namespace

std::vector<LocatedFinding> lint_class_file(const fs::path& file, Dialect dialect) {
  LocatedFindings all;
  for (LintFinding& finding : lint_classes(read_file(file, max_class_file_bytes), dialect)) {
    all.push_back({file.string(), std::move(finding)});
  }
  return all;
}

std::string place_of(const Project& project, const AppVersion& version) {
  return version.folder.empty() ? project.folder / "apps" : version.folder;
}

std::vector<LocatedFinding> lint_project(const fs::path& folder, Dialect dialect, bool steers,
                                         Loading loading) {
  const LintTarget target = lint_target_of(folder, dialect, steers);
  const fs::path rules = class_file_of(folder);
  const bool boinc_reads_rules = target.is_plain_boinc && rules.filename() == boinc_class_file;
  LocatedFindings all;
  if (fs::exists(rules)) {
    all = lint_class_file(rules, boinc_reads_rules ? Dialect::boinc_exact : Dialect::corrected);
  }
  // The project cannot be loaded without its classes.
  if (!all.empty() && all.front().finding.code == "bad-file") return all;

  loading.sent_by_boinc |= target.is_steered_boinc;
  const Project project = load_project(folder, Dialect::corrected, loading);
  if (target.is_plain_boinc && !boinc_reads_rules && project.boinc_classes) {
    std::ranges::move(lint_class_file(folder / boinc_class_file, Dialect::boinc_exact),
                      std::back_inserter(all));
  }
  lint_unknown_classes(project, all);
  if (target.is_plain_boinc) lint_stock_classes_for_boinc(project, all);
  lint_platforms(project, all);
  lint_rollouts(project, all);
  lint_programs(project, target, all);
  lint_for_gateway(project, target, all);
  const auto add = [&](const std::vector<Diagnostic>& diagnostics, Severity severity) {
    for (const Diagnostic& each : diagnostics) {
      if (fs::path(each.file) == rules) continue;
      all.push_back({each.file, {each.line, severity, "project", {}, each.message}});
    }
  };
  add(project.faults, Severity::error);
  add(project.warnings, Severity::warning);
  if (project.lacks_programs) {
    all.push_back({(folder / "apps").string(),
                   {0,
                    Severity::warning,
                    "no-programs",
                    {},
                    "no version has any of its files, so `serve` would send none",
                    "put the programs into their folders before you serve the project"}});
  }
  return all;
}

}  // namespace hostfit::server
