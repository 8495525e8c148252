#include "steering/class_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "catalog/rules.hpp"
#include "engine/internals.hpp"
#include "steering/loaded_versions.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string how_to_export(const Project& project) {
  return fmt::format("run `hostfit-server export-classes --install {}PROJECT`",
                     project.database ? "--boinc-db " : "");
}

/// Empty when BOINC would give up on the text.
std::optional<ClassSet> read_as_boinc(std::string_view text) {
  try {
    ClassSet classes = ClassSet::read(text, boinc_class_file, Dialect::boinc_exact);
    const auto is_faulty = [&](const std::string& name) {
      return !class_fault(*classes.find(name)).empty();
    };
    if (std::ranges::any_of(classes.names(), is_faulty)) return std::nullopt;
    return classes;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void find_drift(const ClassSet& wanted, const ClassSet& placed, std::string_view export_again,
                std::vector<std::string>& drift) {
  const auto add = [&](std::string_view name, std::string_view fault) {
    drift.push_back(fmt::format("The class {} {}; {}.", in_quotes(name), fault, export_again));
  };
  for (const std::string& name : wanted.names()) {
    const std::shared_ptr<const PlanClass> has = placed.find(name);
    if (!class_fault(*has).empty()) {
      add(name, "is missing from plan_class_spec.xml, so BOINC sends no version of it");
    } else if (fingerprint(*has) != fingerprint(*wanted.find(name))) {
      add(name, "differs between the rules and plan_class_spec.xml, which BOINC goes by");
    }
  }
  for (const std::string& name : placed.names()) {
    if (class_fault(*wanted.find(name)).empty()) continue;
    add(name, "is in plan_class_spec.xml, but the rules export no such class");
  }
}

}  // namespace

std::string ExportProblem::message() const {
  const std::string user =
      live_version != nullptr
          ? fmt::format(", which {} {} names,", live_version->app, label_of(*live_version))
          : "";
  return fmt::format("the class {}{} {}", in_quotes(plan_class), user, limit.problem);
}

std::string ExportProblem::sentence() const {
  return fmt::format("T{}; {}.", message().substr(1), limit.remedy);
}

std::vector<std::string> ClassExport::objections() const {
  std::vector<std::string> sentences;
  for (const ExportProblem& problem : problems) {
    if (problem.forbids_export()) sentences.push_back(problem.sentence());
  }
  return sentences;
}

ClassExport export_classes(const Project& project) {
  std::map<std::string_view, const AppVersion*> users;
  for (const AppVersion* version : loaded_by_boinc(project)) {
    users.emplace(version->plan_class, version);
  }
  ClassExport result;
  std::string elements;
  std::map<std::string, std::string> by_mark;
  for (const std::string& name : classes_in_use(project)) {
    ExportedClass exported = export_class(*project.classes.find(name));
    if (const auto [holder, is_new] = by_mark.emplace(mark_of(name), name); !is_new) {
      exported = {.limits = {{"cannot be exported, because it would have the same mark as " +
                                  in_quotes(holder->second),
                              "rename one of the two"}}};
    }
    for (ExportLimit& limit : exported.limits) {
      result.problems.push_back({name, std::move(limit), exported.element.empty(), users[name]});
    }
    if (!exported.element.empty()) result.names.push_back(name);
    elements += exported.element;
  }
  result.text = export_file(elements);
  return result;
}

bool has_export_in_place(const Project& project) {
  return project.boinc_classes && is_exported(*project.boinc_classes);
}

std::vector<std::string> drift_from(const ClassExport& wanted, const Project& project) {
  const std::string export_again = how_to_export(project);
  std::vector<std::string> drift;
  if (!has_export_in_place(project)) {
    drift.push_back(
        fmt::format("BOINC ignores the marks, because its plan_class_spec.xml is not the exported "
                    "one; {}.",
                    export_again));
    return drift;
  }
  const std::optional<ClassSet> placed = read_as_boinc(project.boinc_classes.value_or(""));
  if (!placed) {
    drift.push_back(fmt::format(
        "BOINC cannot read plan_class_spec.xml, so it sends no version that has a class; {}.",
        export_again));
  } else if (const std::optional<ClassSet> fresh = read_as_boinc(wanted.text)) {
    find_drift(*fresh, *placed, export_again, drift);
  }
  return drift;
}

}  // namespace hostfit::server
