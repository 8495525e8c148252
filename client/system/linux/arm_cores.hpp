#pragma once

#include <string_view>

namespace hostfit::client {

/// "Cortex-A72" for "0x41" and "0xd08", as /proc/cpuinfo spells them; empty when unknown.
std::string_view arm_core_name(std::string_view implementer, std::string_view part);

}  // namespace hostfit::client
