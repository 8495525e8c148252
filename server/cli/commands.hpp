#pragma once

#include "terminal/command_line.hpp"

namespace hostfit::server {

void add_check_command(cli::Program& program);
void add_delete_command(cli::Program& program);
void add_exclusions_command(cli::Program& program);
void add_explain_command(cli::Program& program);
/// `fleet`, `diff` and `generate`.
void add_fleet_commands(cli::Program& program);
void add_import_command(cli::Program& program);
void add_init_command(cli::Program& program);
void add_lint_command(cli::Program& program);
void add_needs_command(cli::Program& program);
void add_select_command(cli::Program& program);
void add_serve_command(cli::Program& program);
void add_sign_command(cli::Program& program);

}  // namespace hostfit::server
