#pragma once

#include <string>

#include "system/linux/rooted.hpp"

// What a program's or a library's file says of the machine that it was built for.
namespace hostfit::client {

/// A system may hold copies of its libraries for other architectures too.
bool is_for_another_architecture(const std::string& file);

Answer hard_float(const Root& root, const std::string& path);
Answer loader_fault(const Root& root, const std::string& path);

}  // namespace hostfit::client
