#pragma once

#include <string>
#include <string_view>

// What the fake driver needs of the operating system.
namespace hostfit::fake {

/// The library's own file.
std::string own_path();
/// Whether other drivers are loaded into this process too.
bool has_company();
/// Carries out "crash", "exit", "hang", "print", "daemon" or "fork". Other words do nothing.
void misbehave(std::string_view action);

}  // namespace hostfit::fake
