#pragma once

#include "terminal/command_line.hpp"

namespace hostfit::server {

void add_add_survey_command(cli::Program& program);
void add_check_command(cli::Program& program);
void add_delete_command(cli::Program& program);
void add_explain_command(cli::Program& program);
/// `fleet`, `diff` and `generate`.
void add_fleet_commands(cli::Program& program);
void add_import_command(cli::Program& program);
void add_init_command(cli::Program& program);
void add_lint_command(cli::Program& program);
void add_needs_command(cli::Program& program);
/// `rollouts` and `resume`.
void add_rollout_commands(cli::Program& program);
void add_select_command(cli::Program& program);
void add_serve_command(cli::Program& program);
void add_sign_command(cli::Program& program);
/// `compare` and `export-classes`.
void add_steering_commands(cli::Program& program);
void add_test_command(cli::Program& program);
/// `versions` and `exclusions`.
void add_version_commands(cli::Program& program);
void add_why_command(cli::Program& program);

}  // namespace hostfit::server
