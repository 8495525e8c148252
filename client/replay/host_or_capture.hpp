#pragma once

#include <string_view>
#include <vector>

#include "hostfit/common/host_io.hpp"

namespace hostfit {

/// `read_host`, which also takes a capture, and then gives the host that `hostfit detect --from`
/// would. Throws `InputError`.
Host read_host_or_capture(std::string_view text, std::string_view file,
                          std::vector<Diagnostic>* notes = nullptr);

}  // namespace hostfit
