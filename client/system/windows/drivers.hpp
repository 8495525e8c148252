#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "system/system.hpp"

namespace hostfit::client::windows {

/// Under HKEY_LOCAL_MACHINE. A value's name is a DLL, which counts when its data is the DWORD 0.
inline constexpr std::string_view vendors_key = R"(SOFTWARE\Khronos\OpenCL\Vendors)";

bool has_loader(const System& system);

/// The DLLs that Khronos's loader would try, each once. Where no maker's driver is registered, the
/// loader itself stands for whatever it finds.
std::vector<std::string> registered_libraries(const System& system);
/// Those that the Vendors key names but switches off, and that nothing else registers.
std::vector<std::string> disabled_libraries(const System& system);

}  // namespace hostfit::client::windows
