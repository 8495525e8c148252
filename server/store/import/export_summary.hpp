#pragma once

#include <string_view>

#include "hostfit/common/host.hpp"

// An export sums a host's client, GPUs and virtual machines up in one of two forms.
namespace hostfit::server {

/// The older: "[BOINC|7.20.5][CUDA|GeForce GTX 1080|2|8192MB|53554|300]". Unknown groups are
/// passed over, and one that was cut short keeps the fields that it has.
void read_bracketed_summary(std::string_view text, Host& host);

/// The newer: JSON, in which BOINC does not escape strings. Throws `InputError`.
void read_json_summary(std::string_view text, Host& host);

}  // namespace hostfit::server
