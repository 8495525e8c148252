#include "catalog/class_files.hpp"

#include "catalog/project_files.hpp"
#include "engine/exporting.hpp"
#include "support/files.hpp"

namespace hostfit::server {

std::filesystem::path class_file_of(const std::filesystem::path& folder) {
  return folder / (is_there(folder / hostfit_class_file) ? hostfit_class_file : boinc_class_file);
}

ClassSet read_classes(std::string_view text, const std::filesystem::path& file, Dialect dialect) {
  require_rules(text, file.string());
  return ClassSet::read(text, file.string(), dialect);
}

std::optional<std::string> read_boinc_classes(const std::filesystem::path& folder) {
  try {
    return read_file(folder / boinc_class_file, max_class_file_bytes);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace hostfit::server
