#include "fleet/proposals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "catalog/project_files.hpp"
#include "engine/exporting.hpp"
#include "fleet/track_records.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string enclosed(std::string_view tag, std::string_view lines) {
  std::string text = fmt::format("<{}>\n", tag);
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) text += fmt::format("    {}\n", line);
  }
  return text + fmt::format("</{}>\n", tag);
}

void add_step(std::string& steps, std::string_view step) {
  if (!steps.empty()) steps += ' ';
  steps += step;
}

void place_need(const Project& project, const AppVersion& version, Proposal& proposal) {
  std::filesystem::path folder = version.folder;
  if (folder.empty()) {
    folder = project.folder / "apps" / version.app / version_text(version.number) /
             (version.platform + (version.plan_class.empty() ? "" : "__" + version.plan_class));
  }
  const std::filesystem::path file = folder / description_file;
  if (!is_from_history(project)) proposal.file = file.string();
  if (is_from_history(project) || is_there(file)) {
    proposal.instruction = fmt::format("Paste this before </version> in {}:", file.string());
  } else {
    proposal.instruction = fmt::format("Save this as {}:", file.string());
    proposal.paste = enclosed("version", proposal.xml);
  }
}

std::string own_class_name(const Project& project, const AppVersion& version) {
  const std::vector<std::string> taken = project.classes.names();
  std::string name = fmt::format("{}_v{}", version.plan_class.empty() ? "cpu" : version.plan_class,
                                 version.number);
  while (std::ranges::count(taken, name) > 0) name += 'b';
  return name;
}

/// A class may hold most tags only once.
std::string replacement_note(const Suspect& suspect, const AppVersion& version) {
  if (!suspect.bound || !version.rules) return {};
  const std::string& tag = usual_bounds()[*suspect.bound].tag;
  const bool has_it = std::ranges::count(requirements(*version.rules), tag, &Requirement::tag) > 0;
  return has_it ? fmt::format(", in place of any <{}> that it has", tag) : std::string();
}

void place_condition(const Suspect& suspect, const Project& project, const AppVersion& version,
                     ProposalSetting setting, Proposal& proposal) {
  const std::string& base = version.plan_class;
  const std::string name = setting.needs_own_class ? own_class_name(project, version) : base;
  const bool has_file = !is_from_history(project) && is_there(project.class_file);
  std::filesystem::path file = project.class_file;
  if (setting.is_sent_by_boinc && file.filename() == boinc_class_file) {
    file.replace_filename(hostfit_class_file);
    if (has_file) {
      proposal.instruction =
          fmt::format("BOINC's scheduler reads {}, so copy that file to {} and edit the copy.",
                      boinc_class_file, hostfit_class_file);
    }
  }
  proposal.file = file.string();
  proposal.is_for_its_class = !setting.needs_own_class;
  const std::string place = is_from_history(project) ? "the class file" : proposal.file;
  const bool is_defined = is_from_history(project) ||
                          (has_file && std::ranges::count(project.classes.names(), name) > 0);
  if (is_defined && !setting.needs_own_class) {
    add_step(proposal.instruction, fmt::format("Paste this into the class {} in {}{}:", name, place,
                                               replacement_note(suspect, version)));
    return;
  }
  const std::string parent = base.empty() ? "" : fmt::format("<extends>{}</extends>\n", base);
  proposal.paste =
      enclosed("plan_class", fmt::format("<name>{}</name>\n{}{}", name, parent, proposal.xml));
  if (has_file || is_from_history(project)) {
    add_step(proposal.instruction, fmt::format("Paste this before </plan_classes> in {}:", place));
  } else {
    proposal.instruction = fmt::format("Save this as {}:", place);
    proposal.paste = enclosed("plan_classes", proposal.paste);
  }
  if (!setting.needs_own_class) return;
  proposal.then =
      fmt::format("{}, so this version needs a class of its own. {} {}__{}.",
                  base.empty() ? "Only a class can hold this condition"
                               : fmt::format("Other versions of {} work on these hosts", base),
                  setting.is_sent_by_boinc ? "Deprecate it, and publish it again in a folder named"
                                           : "Rename its folder to",
                  version.platform, name);
  // A version's signature covers the name of its class.
  if (!setting.is_sent_by_boinc) add_step(proposal.then, "Then run `hostfit-server sign`.");
}

void add_steering_steps(const Project& project, const AppVersion& version, ProposalSetting setting,
                        Proposal& proposal) {
  if (version.plan_class.empty() && !setting.needs_own_class) {
    add_step(proposal.then,
             "BOINC never judges a version that has no class, so publish it again with one.");
  }
  if (!project.boinc_classes || !is_exported(*project.boinc_classes)) {
    add_step(proposal.then, "BOINC's jobs follow this only while the gateway steers.");
  } else if (setting.needs_own_class) {
    add_step(proposal.then, "Then run `hostfit-server export-classes --install`.");
  }
}

}  // namespace

Proposal proposal_for(const Suspect& suspect, const Project& project, const AppVersion& version,
                      ProposalSetting setting) {
  Proposal proposal{.xml = suspect.xml(), .paste = suspect.xml()};
  if (suspect.is_need()) {
    place_need(project, version, proposal);
  } else {
    place_condition(suspect, project, version, setting, proposal);
  }
  if (setting.is_sent_by_boinc) add_steering_steps(project, version, setting, proposal);
  return proposal;
}

}  // namespace hostfit::server
