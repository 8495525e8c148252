#pragma once

#include "terminal/command_line.hpp"

namespace hostfit::client {

void add_survey_command(cli::Program& program);

}  // namespace hostfit::client
