#pragma once

#include "terminal/command_line.hpp"

namespace hostfit::client {

/// `doctor`.
void add_doctor_command(cli::Program& program);

}  // namespace hostfit::client
