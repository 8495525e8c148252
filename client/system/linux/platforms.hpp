#pragma once

#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// Fills in the BOINC platforms whose programs run here, the machine's own first, and adds the CPU
/// features that only the programs of one of them see.
void find_platforms(const System& system, Host& host);

/// The host's remark when its platform is only the kernel's kind.
inline constexpr std::string_view unproven_platform_remark =
    "No dynamic linker was seen to work for this machine's platform, so it may be that only "
    "statically linked programs start";

/// Where programs expect the dynamic linker, when the machine has none that works; else empty.
std::string missing_dynamic_linker(const System& system);

}  // namespace hostfit::client
