#pragma once

#include "table/tag.hpp"

// The line in which BOINC's servers up to release 1.4 sum up a host, such as
// "[BOINC|7.24.1][CUDA|NVIDIA GeForce GTX 1060|1|6143MB|53758|300][vbox|7.0.14|1|1]".
namespace hostfit::engine {

Outcome judge_summary(const Setting& setting, const Subject& subject);
std::string have_summary(const Setting& setting, const Subject& subject);

}  // namespace hostfit::engine
