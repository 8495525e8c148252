#include "catalog/rule_files.hpp"

#include <nlohmann/json.hpp>

#include "catalog/class_files.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace hostfit::server {

// They are found by the types' namespace, and so cannot be private to this file.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(App, name, friendly_name, min_version, beta,
                                   homogeneous_app_version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectListing, platforms, apps, deprecated_apps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectConfig, long_name, prefer_primary_platform, max_ncpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RuleFiles, class_file, config, listing, found)

RuleFiles read_rule_files(const std::filesystem::path& folder, std::vector<Diagnostic>& warnings) {
  const std::filesystem::path class_file = class_file_of(folder);
  RuleFiles rules{.class_file = class_file.filename()};
  const auto find = [&](const std::filesystem::path& file) {
    if (!is_there(file)) return false;
    rules.found.insert(file.filename());
    return true;
  };
  if (find(class_file)) rules.classes = read_file(class_file, max_class_file_bytes);
  if (const auto file = folder / "config.xml"; find(file))
    rules.config = read_config(file, warnings);
  if (const auto file = folder / "project.xml"; find(file))
    rules.listing = read_listing(file, warnings);
  return rules;
}

// The class file follows one line of JSON as it is, since it need not be UTF-8.
std::string encode_rule_files(const RuleFiles& rules) {
  const std::string line = to_json_line(nlohmann::json(rules));
  return rules.classes ? line + '\n' + *rules.classes : line;
}

std::optional<RuleFiles> decode_rule_files(std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  try {
    auto rules = nlohmann::json::parse(bytes.substr(0, line_end)).get<RuleFiles>();
    if (line_end != std::string_view::npos) rules.classes = bytes.substr(line_end + 1);
    return rules;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace hostfit::server
