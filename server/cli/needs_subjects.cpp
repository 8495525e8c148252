#include "cli/needs_subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "catalog/project_files.hpp"
#include "catalog/version_needs.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

/// A GPU program that is in no project is measured against the hosts that have its maker's cards.
constexpr std::string_view classes_for_loose_programs =
    "<plan_classes>"
    "<plan_class><name>nvidia</name><gpu_type>nvidia</gpu_type></plan_class>"
    "<plan_class><name>amd</name><gpu_type>amd</gpu_type></plan_class>"
    "</plan_classes>";

void read_loose_files(AppVersion& version) {
  for (AppFile& file : version.files) {
    file.binary = std::make_shared<const binaries::Binary>(binaries::read_binary(file.path));
  }
}

AppVersion with_its_needs(AppVersion version) {
  version.needs = needs_of(version);
  const binaries::Needs& needs = version.needs;
  if (const Need* machine = needs.certain(NeedKind::machine); machine && version.platform.empty()) {
    version.platform = split_words(machine->value).front();
  }
  if (needs.mentions(NeedKind::amd_code)) version.plan_class = "amd";
  if (needs.mentions(NeedKind::cuda_code) || needs.mentions(NeedKind::cuda_version)) {
    version.plan_class = "nvidia";
  }
  return version;
}

std::vector<AppVersion> versions_of_file(const fs::path& path) {
  AppVersion version{.folder = path,
                     .files = {{.name = path.filename(), .path = path, .main_program = true}},
                     .trial = Trial{}};
  read_loose_files(version);
  const binaries::Binary& binary = *version.files.front().binary;
  std::vector<AppVersion> versions;
  for (std::size_t index = 0; index == 0 || index < binary.images.size(); ++index) {
    if (binary.images.size() > 1) version.platform = binary.images[index].platform;
    versions.push_back(with_its_needs(version));
    // A library or an object file may be asked about too.
    std::erase_if(versions.back().needs.remarks, [&](const binaries::Remark& remark) {
      return remark.kind == binaries::Remark::Kind::not_a_program &&
             binary.format != binaries::Format::script;
    });
    if (!binary.images.empty() && binary.flaws.empty()) {
      std::erase_if(versions.back().needs.needs,
                    [](const Need& need) { return need.kind == NeedKind::whole_file; });
    }
  }
  return versions;
}

AppVersion version_in_folder(const fs::path& folder) {
  AppVersion version{.folder = folder};
  std::vector<Diagnostic> warnings;
  read_version_xml(version, warnings);
  add_undeclared_files(version, warnings);
  for (const Diagnostic& each : warnings) fmt::print(stderr, "{}\n", printable(to_string(each)));
  read_loose_files(version);
  const std::string name = fs::canonical(folder).filename();
  const std::string platform = name.substr(0, name.find("__"));
  const PlatformTraits traits = traits_of_platform(platform);
  if (traits.os != Os::unknown && traits.cpu != CpuFamily::unknown) version.platform = platform;
  if (!version.trial) version.trial = Trial{};
  return version;
}

bool can_be_started(const binaries::Binary& binary) {
  return binary.format == binaries::Format::script ||
         (binary.format != binaries::Format::data && !binary.flaws.empty()) ||
         (!binary.images.empty() && binary.images.front().role == binaries::Role::program);
}

/// Where nothing marks the main program, each program is taken in turn.
std::vector<AppVersion> versions_of_folder(const fs::path& folder) {
  AppVersion version = version_in_folder(folder);
  if (version.files.size() == 1) version.files.front().main_program = true;
  if (std::ranges::any_of(version.files, &AppFile::main_program)) return {with_its_needs(version)};
  // The other programs are not started by this one, so only libraries and data go with it.
  const auto is_program = [](const AppFile& file) { return can_be_started(*file.binary); };
  std::vector<AppFile> programs;
  std::ranges::copy_if(version.files, std::back_inserter(programs), is_program);
  if (programs.empty()) {
    throw InputError({folder.string(), 0,
                      "the folder holds no program, and is no project, which has a folder apps"});
  }
  if (std::ranges::count(version.files, "job.xml", opened_name) == 0) {
    std::erase_if(version.files, is_program);
  }
  std::vector<AppVersion> versions;
  for (AppFile& program : programs) {
    AppVersion one = version;
    std::erase_if(one.files, [&](const AppFile& file) { return file.path == program.path; });
    one.folder = program.path;
    one.files.push_back(std::move(program));
    one.files.back().main_program = true;
    versions.push_back(with_its_needs(std::move(one)));
  }
  return versions;
}

NeedsSubjects subjects_of_project(const fs::path& folder) {
  NeedsSubjects subjects{load_project(folder, Dialect::corrected)};
  for (const App& app : subjects.project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.deprecated) continue;
      AppVersion& subject = subjects.versions.emplace_back(version);
      if (!version.fault.empty()) {
        subject.needs.remarks.push_back(
            {binaries::Remark::Kind::flawed, "The version", "is withheld: " + version.fault});
      }
    }
  }
  if (subjects.versions.empty())
    throw InputError({folder.string(), 0, "the project has no version"});
  return subjects;
}

}  // namespace

NeedsSubjects subjects_at(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path / "apps", ignored)) return subjects_of_project(path);
  return {{.classes = ClassSet::read(classes_for_loose_programs, "", Dialect::corrected)},
          fs::is_directory(path, ignored) ? versions_of_folder(path) : versions_of_file(path)};
}

}  // namespace hostfit::server
