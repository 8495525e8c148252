#pragma once

#include <string>
#include <vector>

#include "decide/grounds.hpp"

namespace hostfit::server {

/// A passing verdict on one line, such as "nvidia: 1 GPU + 0.3 CPUs, 1.2 TFLOPS, on RTX 4070".
std::string usage_to_text(const Verdict& verdict, const std::string& cmdline,
                          const std::vector<std::string>& devices);

std::string ruling_to_text(const Ruling& ruling, const Grounds& grounds);

}  // namespace hostfit::server
