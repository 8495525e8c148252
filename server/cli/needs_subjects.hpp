#pragma once

#include <filesystem>
#include <vector>

#include "catalog/project.hpp"

namespace hostfit::server {

/// What a PATH of `needs` stands for. `AppVersion::folder` is what to call each.
struct NeedsSubjects {
  Project project;  ///< For the classes and settings.
  std::vector<AppVersion> versions;
};

/// Each version of a project, each program of a folder, or each machine of a file. What is not in a
/// project is made a version, whose trial has no arguments unless it names some.
/// Throws `InputError`.
NeedsSubjects subjects_at(const std::filesystem::path& path);

}  // namespace hostfit::server
