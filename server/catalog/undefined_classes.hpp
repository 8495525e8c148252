#pragma once

#include <vector>

#include "catalog/project.hpp"

namespace hostfit::server {

/// The versions, other than deprecated ones, whose class is neither in the file nor a stock one.
/// `class_fault` of their rules says so.
std::vector<const AppVersion*> versions_without_class(const Project& project);

}  // namespace hostfit::server
