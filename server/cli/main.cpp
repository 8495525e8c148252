#include "cli/commands.hpp"

int main(int argc, char** argv) {
  hostfit::cli::Program program("hostfit-server",
                                "Picks the right build of an app for each host, and says why.");
  hostfit::server::add_init_command(program);
  hostfit::server::add_check_command(program);
  hostfit::server::add_explain_command(program);
  hostfit::server::add_lint_command(program);
  hostfit::server::add_needs_command(program);
  hostfit::server::add_select_command(program);
  hostfit::server::add_add_survey_command(program);
  hostfit::server::add_why_command(program);
  hostfit::server::add_sign_command(program);
  hostfit::server::add_serve_command(program);
  hostfit::server::add_steering_commands(program);
  hostfit::server::add_import_command(program);
  hostfit::server::add_fleet_commands(program);
  hostfit::server::add_test_command(program);
  hostfit::server::add_version_commands(program);
  hostfit::server::add_rollout_commands(program);
  hostfit::server::add_delete_command(program);
  return program.run(argc, argv);
}
