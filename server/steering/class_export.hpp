#pragma once

#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "engine/exporting.hpp"

// The class file of a steered BOINC scheduler, and how the one in place differs from it.
namespace hostfit::server {

struct ExportProblem {
  std::string plan_class;
  ExportLimit limit;
  bool is_left_out = false;                  ///< Otherwise BOINC only works out another usage.
  const AppVersion* live_version = nullptr;  ///< One that names the class, if any does.

  /// Whether the file would take a live version from every host.
  [[nodiscard]] bool forbids_export() const { return is_left_out && live_version != nullptr; }
  [[nodiscard]] std::string message() const;
  /// The message and its remedy.
  [[nodiscard]] std::string sentence() const;
};

struct ClassExport {
  std::string text;
  std::vector<std::string> names;  ///< Of the classes in it.
  std::vector<ExportProblem> problems;

  /// The problems for which the file must not be used, each as a sentence with its remedy.
  [[nodiscard]] std::vector<std::string> objections() const;
};

/// All classes of the project's file, and those that any version names. Retired versions count,
/// since BOINC may still send them for jobs that were begun with them.
ClassExport export_classes(const Project& project);

/// Whether BOINC's class file is one that `export_classes` wrote.
bool has_export_in_place(const Project& project);

/// Where BOINC's class file differs from `wanted`, each as a sentence with its remedy.
std::vector<std::string> drift_from(const ClassExport& wanted, const Project& project);

}  // namespace hostfit::server
