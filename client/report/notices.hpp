#pragma once

#include <string_view>

namespace hostfit::client {

/// One line on stderr about the work of `report`, in place of any progress bar.
void notice(std::string_view message);

}  // namespace hostfit::client
