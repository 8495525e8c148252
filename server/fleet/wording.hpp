#pragma once

#include <cstdint>
#include <string>

#include "support/wording.hpp"

namespace hostfit::server {

/// "1 host", "1,204 hosts".
std::string hosts_text(std::uint64_t hosts);
/// "12.5%". A share that is neither none nor all never reads as "0.0%" or "100.0%".
std::string percent_text(std::uint64_t part, std::uint64_t whole);

}  // namespace hostfit::server
