#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "survey/client_files.hpp"

namespace hostfit::server {

struct SurveyBuild {
  std::string platform;
  std::filesystem::path folder;
  bool is_new = true;  ///< False when the project had exactly these files already.
};

struct SurveyInstall {
  std::vector<SurveyBuild> builds;
  std::vector<std::string> warnings;
};

/// Makes each client the project's survey for its platform, under a higher version number than the
/// one that it replaces. Throws `InputError`, and then has changed nothing if a client was at
/// fault.
SurveyInstall install_survey(const std::filesystem::path& project,
                             const std::vector<ClientFiles>& clients);

}  // namespace hostfit::server
