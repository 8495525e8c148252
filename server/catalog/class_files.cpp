#include "catalog/class_files.hpp"

#include "catalog/project_files.hpp"
#include "engine/exporting.hpp"
#include "support/files.hpp"

namespace hostfit::server {

std::filesystem::path class_file_of(const std::filesystem::path& folder) {
  return folder / (is_there(folder / hostfit_class_file) ? hostfit_class_file : boinc_class_file);
}

ClassSet read_rules_file(const std::filesystem::path& file, Dialect dialect) {
  const std::string text = read_file(file, max_class_file_bytes);
  require_rules(text, file.string());
  return ClassSet::read(text, file.string(), dialect);
}

void read_classes(Project& project) {
  project.class_file = class_file_of(project.folder);
  project.classes = is_there(project.class_file)
                        ? read_rules_file(project.class_file, project.dialect)
                        : ClassSet::stock(project.dialect);
}

std::optional<std::string> read_boinc_classes(const std::filesystem::path& folder) {
  try {
    return read_file(folder / boinc_class_file, max_class_file_bytes);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace hostfit::server
