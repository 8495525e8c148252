#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/survey_report.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"

namespace hostfit::test {

/// Writes small programs that `add-survey` takes for a client, and that no test runs.
inline std::filesystem::path write_stand_in_client(const TempDir& folder,
                                                   const std::string& edition = "") {
  const std::string program = contents_of("/bin/true");
  folder.write("client/hostfit", program + std::string(survey_mark) + edition);
  folder.write("client/hostfit-probe", program);
  return folder / "client";
}

inline Finished add_survey(const std::filesystem::path& project,
                           const std::vector<std::string>& clients) {
  std::vector<std::string> line{program_path("hostfit-server"), "add-survey", project};
  line.insert(line.end(), clients.begin(), clients.end());
  return run(line);
}

}  // namespace hostfit::test
