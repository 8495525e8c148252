#pragma once

#include "terminal/command_line.hpp"

namespace hostfit::client {

/// `detect` and `capture`.
void add_detect_commands(cli::Program& program);

}  // namespace hostfit::client
