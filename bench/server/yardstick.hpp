#pragma once

#include <string>
#include <vector>

namespace hostfit::server {

/// The recorded scheduler requests.
const std::vector<std::string>& requests();

double thread_cpu_seconds();

/// Measures T now: the CPU seconds that tinyxml2 takes for a bare parse of one of them, while
/// `threads` threads do so side by side. T drifts on a shared machine, so ask again for each
/// figure.
double yardstick(unsigned threads = 1);

}  // namespace hostfit::server
