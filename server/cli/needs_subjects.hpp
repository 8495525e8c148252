#pragma once

#include <filesystem>
#include <functional>

#include "catalog/project.hpp"
#include "cli/needs_report.hpp"

namespace hostfit::server {

using SubjectVisitor = std::function<void(const AppVersion&, NeedsReport)>;

/// Visits each version of a project, each program of a folder, or each machine of a file. What is
/// not in a project is made a version whose trial has no arguments, unless it names some.
/// Throws `InputError`.
void for_each_subject(const std::filesystem::path& path, const SubjectVisitor& visit);

}  // namespace hostfit::server
