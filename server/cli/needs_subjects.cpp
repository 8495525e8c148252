#include "cli/needs_subjects.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/project_files.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

std::vector<binaries::ShippedFile> read_files(const AppVersion& version) {
  std::vector<binaries::ShippedFile> files;
  files.reserve(version.files.size());
  for (const AppFile& file : version.files) {
    files.push_back({file.name, file.open_name,
                     std::make_shared<const binaries::Binary>(binaries::read_binary(file.path))});
  }
  return files;
}

NeedsReport report_on(const AppVersion& version, const std::vector<binaries::ShippedFile>& files,
                      const fs::path& path) {
  const auto main = static_cast<std::size_t>(
      std::ranges::find(version.files, true, &AppFile::main_program) - version.files.begin());
  return {path, files[main].name, kind_of(*files[main].binary),
          needs_of(files, main, version.platform)};
}

void visit_file(const fs::path& path, const SubjectVisitor& visit) {
  AppVersion version{.files = {{.name = path.filename(), .path = path, .main_program = true}},
                     .trial = Trial{}};
  const std::vector<binaries::ShippedFile> files = read_files(version);
  const binaries::Binary& binary = *files.front().binary;
  for (std::size_t index = 0; index == 0 || index < binary.images.size(); ++index) {
    if (binary.images.size() > 1) version.platform = binary.images[index].platform;
    NeedsReport report = report_on(version, files, path);
    if (!version.platform.empty()) report.kind += ", on " + version.platform;
    // A library may be asked about too.
    if (binary.format != binaries::Format::script) {
      std::erase_if(report.needs.remarks, [](const binaries::Remark& remark) {
        return remark.kind == binaries::Remark::Kind::not_a_program;
      });
    }
    visit(version, std::move(report));
  }
}

AppVersion version_in(const fs::path& folder) {
  AppVersion version{.folder = folder};
  std::vector<Diagnostic> warnings;
  read_version_xml(version, warnings);
  for (const Diagnostic& warning : warnings)
    fmt::print(stderr, "{}\n", printable(to_string(warning)));
  for (const fs::directory_entry& entry : visible_entries(folder)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file() && name != "version.xml" && !name.ends_with(".sig") &&
        std::ranges::find(version.files, name, &AppFile::name) == version.files.end()) {
      version.files.push_back({.name = name, .path = entry.path()});
    }
  }
  const std::string name = fs::canonical(folder).filename();
  const std::string platform = name.substr(0, name.find("__"));
  if (traits_of_platform(platform).os != Os::unknown) version.platform = platform;
  if (!version.trial) version.trial = Trial{};
  return version;
}

bool can_be_started(const binaries::Binary& binary) {
  return binary.format == binaries::Format::script || !binary.flaws.empty() ||
         (!binary.images.empty() && binary.images.front().role == binaries::Role::program);
}

/// Where nothing marks the main program, each program is taken in turn.
void visit_folder(const fs::path& folder, const SubjectVisitor& visit) {
  AppVersion version = version_in(folder);
  const std::vector<binaries::ShippedFile> files = read_files(version);
  if (files.size() == 1) version.files.front().main_program = true;
  if (std::ranges::any_of(version.files, &AppFile::main_program)) {
    return visit(version, report_on(version, files, folder));
  }
  if (std::ranges::none_of(files, [](const auto& file) { return can_be_started(*file.binary); })) {
    throw InputError({folder.string(), 0,
                      "the folder holds no program, and is no project, which has a folder apps"});
  }
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (!can_be_started(*files[index].binary)) continue;
    version.files[index].main_program = true;
    visit(version, report_on(version, files, version.files[index].path));
    version.files[index].main_program = false;
  }
}

void visit_project(const fs::path& folder, const SubjectVisitor& visit) {
  const Project project = load_project(folder, Dialect::corrected);
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.fault.empty() && !project.lacks_programs) {
        visit(version, report_on(version, read_files(version), version.folder));
      }
    }
  }
}

}  // namespace

void for_each_subject(const fs::path& path, const SubjectVisitor& visit) {
  std::error_code ignored;
  if (fs::is_directory(path / "apps", ignored)) return visit_project(path, visit);
  if (fs::is_directory(path, ignored)) return visit_folder(path, visit);
  visit_file(path, visit);
}

}  // namespace hostfit::server
