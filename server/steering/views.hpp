#pragma once

#include <optional>

#include "catalog/project.hpp"

// The project as BOINC's scheduler has it, so that `decide` can answer for that scheduler. In both
// views the versions keep their places, and those that BOINC does not load are deprecated.
namespace hostfit::server {

/// With hostfit's rules, less those that an exported class leaves to BOINC.
Project steered_view(const Project& project);

/// With BOINC's own class file and dialect. Empty when that file is an exported one, or unreadable.
std::optional<Project> unsteered_view(const Project& project);

}  // namespace hostfit::server
