#include "steering/installation.hpp"

#include <fmt/core.h>

#include <string>

#include "catalog/project_files.hpp"
#include "steering/class_export.hpp"
#include "support/files.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

std::string text_or_nothing(const fs::path& file) {
  return is_there(file) ? read_file(file, max_class_file_bytes) : "";
}

std::string kept_classes(const fs::path& folder) {
  const fs::path file = folder / kept_class_file;
  if (is_there(file)) return read_file(file, max_class_file_bytes);
  throw InputError(
      {file.string(), 0,
       fmt::format("is missing, so it is unknown which classes BOINC had before; copy your own {} "
                   "there, or make an empty file if the project had none",
                   boinc_class_file)});
}

}  // namespace

void install_export(const Project& project, std::string_view exported) {
  const fs::path placed = project.folder / boinc_class_file;
  const fs::path rules = project.folder / hostfit_class_file;
  const std::string own = text_or_nothing(placed);
  if (!is_there(rules)) write_file(rules, own.empty() ? "<plan_classes>\n</plan_classes>\n" : own);
  // An empty file is what a shell leaves of an export that failed, and was never BOINC's own.
  const bool is_remnant = own.empty() && is_there(placed);
  if (!is_exported(own) && !is_remnant) write_file(project.folder / kept_class_file, own);
  write_file(placed, exported);
}

bool uninstall_export(const fs::path& folder) {
  const fs::path placed = folder / boinc_class_file;
  const fs::path kept = folder / kept_class_file;
  const std::string present = text_or_nothing(placed);
  if (!is_exported(present) && !(present.empty() && is_there(kept))) return false;
  if (kept_classes(folder).empty()) {
    fs::remove(placed);
    fs::remove(kept);
  } else {
    fs::rename(kept, placed);
  }
  return true;
}

Project with_own_class_file(Project project) {
  if (!has_export_in_place(project)) return project;
  project.boinc_classes = kept_classes(project.folder);
  if (project.boinc_classes->empty()) project.boinc_classes.reset();
  return project;
}

}  // namespace hostfit::server
