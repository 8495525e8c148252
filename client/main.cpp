#include "detect/commands.hpp"
#include "doctor/commands.hpp"
#include "report/commands.hpp"
#include "survey/commands.hpp"

int main(int argc, char** argv) {
  hostfit::cli::Program program("hostfit", "Finds what this machine can really run.");
  hostfit::client::add_detect_commands(program);
  hostfit::client::add_doctor_command(program);
  hostfit::client::add_report_command(program);
  hostfit::client::add_survey_command(program);
  return program.run(argc, argv);
}
