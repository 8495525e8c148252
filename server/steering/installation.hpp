#pragma once

#include <filesystem>
#include <string_view>

#include "catalog/project.hpp"

// Putting an exported class file in place of BOINC's own, and taking it away again. BOINC's `cgi`
// reads the file for each request, so every change is one rename. All throw `InputError`.
namespace hostfit::server {

/// Where BOINC's own class file waits meanwhile. It is empty when BOINC had none.
inline constexpr std::string_view kept_class_file = "plan_class_spec.xml.before-steering";

/// A project without hostfit_classes.xml first gets one, with the rules that it has now.
void install_export(const Project& project, std::string_view exported);

/// Needs no readable rules, since it is the way out of any trouble. False when no export was there.
bool uninstall_export(const std::filesystem::path& folder);

/// The project as it would be after `uninstall_export`.
Project with_own_class_file(Project project);

}  // namespace hostfit::server
