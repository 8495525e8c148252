#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "catalog/project.hpp"

// The rule sets that can be tried on the fleet. A class file is a project without apps.
namespace hostfit::server {

/// `project` as it would be with `classes` in place of its own.
Project with_classes(Project project, const ClassSet& classes);

/// Reads a project folder or a class file. Throws `InputError`.
Project load_rules(const std::filesystem::path& path, Dialect dialect, Loading loading = {});

/// Reads both sides of a diff. A class file beside a project stands in for that project's own.
/// When `before` has programs, `after` is loaded strictly, so that losing them all is a loss.
std::pair<Project, Project> load_sides(const std::filesystem::path& before,
                                       const std::filesystem::path& after, Dialect dialect,
                                       Loading loading = {});

/// The classes of the project's file, then any others that its versions name.
std::vector<std::string> classes_in_use(const Project& project);

/// Each as "file:line: message".
std::vector<std::string> faults_of(const Project& project);

}  // namespace hostfit::server
