#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "catalog/keys/project_keys.hpp"
#include "catalog/project.hpp"
#include "cli/commands.hpp"
#include "cli/remarks.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "survey/client_files.hpp"
#include "survey/install.hpp"

namespace hostfit::server {
namespace {

struct AddSurveyOptions {
  std::string project;
  std::vector<std::string> archives;
  bool json = false;
};

void declare_add_survey(cli::Command command, AddSurveyOptions& options) {
  command.flag("--json", options.json, "Print one JSON object");
  command.option("PROJECT", options.project, "The project's folder").required();
  command.option("ARCHIVE", options.archives,
                 "A portable Linux client or the Windows zip; with none, the client beside this "
                 "program");
}

std::vector<ClientFiles> clients_named(const std::vector<std::string>& archives) {
  if (archives.empty()) {
    return {read_client_folder(std::filesystem::canonical("/proc/self/exe").parent_path())};
  }
  std::vector<ClientFiles> clients;
  clients.reserve(archives.size());
  for (const std::string& archive : archives) {
    clients.push_back(std::filesystem::is_directory(archive) ? read_client_folder(archive)
                                                             : read_client_archive(archive));
  }
  return clients;
}

void print_installed(const SurveyInstall& install, bool must_sign) {
  for (const SurveyBuild& build : install.builds) {
    fmt::print("{} the survey for {}: {}\n", build.is_new ? "added" : "kept", build.platform,
               printable(build.folder.string()));
  }
  if (must_sign) fmt::print("Run `hostfit-server sign` where the private keys are, to offer it.\n");
  std::fflush(stdout);
  for (const std::string& warning : install.warnings) {
    print_warning(warning);
  }
}

cli::ExitStatus add_survey(const AddSurveyOptions& options) {
  const std::filesystem::path project = options.project;
  const SurveyInstall install = install_survey(project, clients_named(options.archives));
  const bool must_sign = !std::filesystem::exists(project / "keys" / key_file::boinc_private);
  if (!options.json) {
    print_installed(install, must_sign);
    return cli::ExitStatus::done;
  }
  Json builds = Json::array();
  for (const SurveyBuild& build : install.builds) {
    builds.push_back(
        {{"platform", build.platform}, {"folder", build.folder.string()}, {"new", build.is_new}});
  }
  fmt::print(
      "{}\n",
      to_json_line({{"builds", builds}, {"must_sign", must_sign}, {"warnings", install.warnings}}));
  return cli::ExitStatus::done;
}

}  // namespace

void add_add_survey_command(cli::Program& program) {
  program.add("add-survey", "Offer BOINC's clients the survey, which proves their drivers as a job",
              declare_add_survey, add_survey);
}

}  // namespace hostfit::server
