#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "hostfit/plan_classes/lint.hpp"

namespace hostfit::server {

struct LocatedFinding {
  std::string file;
  LintFinding finding;
};

/// The version's folder, or `apps` when only BOINC's database knows it.
std::string place_of(const Project& project, const AppVersion& version);

/// `Dialect::boinc_exact` adds what BOINC's own scheduler would ignore or misread.
std::vector<LocatedFinding> lint_class_file(const std::filesystem::path& file, Dialect dialect);
/// The project's classes, platforms and versions. A folder that BOINC's scheduler runs from is
/// always linted for that scheduler too. With `steers`, or once the export is in place, that
/// scheduler is a steered one.
std::vector<LocatedFinding> lint_project(const std::filesystem::path& folder, Dialect dialect,
                                         bool steers, Loading loading);

}  // namespace hostfit::server
