#pragma once

#include <string_view>

#include "hostfit/common/host.hpp"
#include "support/json.hpp"

namespace hostfit {

Json host_to_json(const Host& host);

/// Sets the fields that `json` has keys for. A value of the wrong type throws `InputError`.
void update_host_from_json(Host& host, const Json& json);

/// A part of `read_host`, which also holds the host to its limits.
Host read_host_json(std::string_view text, std::string_view file);

}  // namespace hostfit
