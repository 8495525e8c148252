#pragma once

#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"

namespace hostfit::clinfo {

/// Whether the text holds what `clinfo` prints, whatever stands around it.
bool is_output(std::string_view text);

/// The host that the output shows. That it is cut short goes to `notes`, unless nothing is left.
Host read_host(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes);

}  // namespace hostfit::clinfo
