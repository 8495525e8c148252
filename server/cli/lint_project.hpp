#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hostfit/plan_classes/lint.hpp"

namespace hostfit::server {

struct LocatedFinding {
  std::string file;
  LintFinding finding;
};

/// `Dialect::boinc_exact` adds what BOINC's own scheduler would ignore or misread.
std::vector<LocatedFinding> lint_class_file(const std::filesystem::path& file, Dialect dialect);
/// The project's classes, platforms and versions. A folder that BOINC's scheduler runs from is
/// always linted for that scheduler too.
std::vector<LocatedFinding> lint_project(const std::filesystem::path& folder, Dialect dialect);

}  // namespace hostfit::server
