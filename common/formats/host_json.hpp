#pragma once

#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"
#include "support/json.hpp"

namespace hostfit {

Json host_to_json(const Host& host);

/// Sets the fields that `json` has keys for. A value of the wrong type throws `InputError`.
void update_host_from_json(Host& host, const Json& json);

using JsonHostReader = Host (*)(std::string_view text, std::string_view file);

/// The public `read_host`, with the caller's own reader for a text that is JSON.
Host read_host(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes,
               JsonHostReader read_json);

/// A part of `read_host`, which also holds the host to its limits.
Host read_host_json(std::string_view text, std::string_view file);

}  // namespace hostfit
