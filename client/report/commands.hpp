#pragma once

#include "terminal/command_line.hpp"

namespace hostfit::client {

/// `report`.
void add_report_command(cli::Program& program);

}  // namespace hostfit::client
