#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/project.hpp"

// Which file holds a project's rules.
namespace hostfit::server {

/// hostfit_classes.xml where it exists, else plan_class_spec.xml.
std::filesystem::path class_file_of(const std::filesystem::path& folder);

/// Throws `InputError`, also for a file that `export-classes` wrote.
ClassSet read_classes(std::string_view text, const std::filesystem::path& file, Dialect dialect);

/// The text of plan_class_spec.xml. Like BOINC, it takes a file that it cannot open for none.
std::optional<std::string> read_boinc_classes(const std::filesystem::path& folder);

}  // namespace hostfit::server
