#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/project_files.hpp"

namespace hostfit::server {

/// All that hostfit takes from a project's class file, config.xml and project.xml. It holds no
/// password, so a gateway can keep it for a start at which those files are faulty or gone.
struct RuleFiles {
  std::string class_file;              ///< Its name, whether or not the file is there.
  std::optional<std::string> classes;  ///< Its text.
  ProjectConfig config;
  ProjectListing listing;
  std::set<std::string> found;  ///< The names of those of the three files that were there.
};

/// Throws `InputError`. The classes' text is not yet looked into.
RuleFiles read_rule_files(const std::filesystem::path& folder, std::vector<Diagnostic>& warnings);

std::string encode_rule_files(const RuleFiles& rules);
/// Nothing unless `encode_rule_files` made the bytes.
std::optional<RuleFiles> decode_rule_files(std::string_view bytes);

}  // namespace hostfit::server
