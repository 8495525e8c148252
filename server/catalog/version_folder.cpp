#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "catalog/project_files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view description_file = "version.xml";

constexpr auto version_flags = std::to_array<std::pair<std::string_view, bool AppVersion::*>>({
    {"beta", &AppVersion::beta},
    {"deprecated", &AppVersion::deprecated},
    {"dont_throttle", &AppVersion::dont_throttle},
    {"needs_network", &AppVersion::needs_network},
    {"is_wrapper", &AppVersion::is_wrapper},
});

/// "7.16.3", or BOINC's 71603, or its older 716 for 7.16.0. 0 is no bound.
std::optional<Version> read_client_version(const xml::Element& element) {
  const std::optional<Version> written = Version::parse(element.raw());
  if (!written) {
    element.fail(fmt::format("<{}> holds {}, which is not a client version such as 7.16.3 or 71603",
                             element.name(), in_quotes(element.raw())));
  }
  if (written->length > 1) return written;
  const std::uint32_t number = written->parts[0] * (written->parts[0] < 10000 ? 100 : 1);
  if (number == 0) return std::nullopt;
  return Version::of(number / 10000, number / 100 % 100, number % 100);
}

bool stays_inside(const fs::path& relative) {
  return relative.is_relative() && relative.has_filename() &&
         std::ranges::find(relative, fs::path("..")) == relative.end();
}

fs::path read_relative_path(const xml::Element& element) {
  fs::path path = element.text();
  if (!stays_inside(path)) {
    element.fail(fmt::format("<{}> holds {}, which is not a file name inside the folder",
                             element.name(), in_quotes(element.raw())));
  }
  return path.lexically_normal();
}

Diagnostic unknown_tag(const xml::Element& element) {
  return element.at(fmt::format("<{}> means nothing here, and is ignored", element.name()));
}

AppFile read_declared_file(const xml::Element& element, const fs::path& folder,
                           std::vector<Diagnostic>& warnings) {
  AppFile file;
  for (const xml::Element child : element) {
    const std::string_view tag = child.name();
    if (tag == "physical_name") {
      file.path = folder / read_relative_path(child);
    } else if (tag == "logical_name") {
      if (!child.raw().empty()) file.open_name = read_relative_path(child);
    } else if (tag == "url") {
      file.mirrors.push_back(child.text());
    } else if (tag == "main_program") {
      file.main_program = child.flag();
    } else if (tag == "copy_file") {
      file.copy_file = child.flag();
    } else if (tag != "gzip") {
      warnings.push_back(unknown_tag(child));
    }
  }
  if (file.path.empty()) element.fail("<file> has no <physical_name>");
  file.name = file.path.filename();
  return file;
}

void read_version_tag(const xml::Element& element, AppVersion& version,
                      std::vector<Diagnostic>& warnings) {
  const std::string_view tag = element.name();
  const auto* const flag =
      std::ranges::find_if(version_flags, [&](const auto& row) { return row.first == tag; });
  if (flag != version_flags.end()) {
    version.*flag->second = element.flag();
  } else if (tag == "file") {
    version.files.push_back(read_declared_file(element, version.folder, warnings));
  } else if (tag == "min_core_version") {
    version.min_client = read_client_version(element);
  } else if (tag == "max_core_version") {
    version.max_client = read_client_version(element);
  } else if (tag == "api_version") {
    version.api_version = element.text();
  } else if (tag == "file_prefix") {
    version.file_prefix = element.text();
  } else if (tag == "trial") {
    const std::optional<xml::Element> arguments = element.child("command_line");
    if (arguments || element.flag()) version.trial = {arguments ? arguments->text() : ""};
  } else {
    // A flag that is only miscased would otherwise send a beta or retired version to everyone.
    for (const auto& [name, member] : version_flags) {
      if (equals_any_case(tag, name)) element.fail(fmt::format("write <{}> as <{}>", tag, name));
    }
    warnings.push_back(unknown_tag(element));
  }
}

[[noreturn]] void fail(const AppVersion& version, const std::string& message) {
  throw InputError({version.folder.string(), 0, message});
}

bool belongs_to_version(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  return !entry.is_directory() && name != description_file && !name.ends_with(".sig");
}

void add_undeclared_files(AppVersion& version) {
  std::set<fs::path> declared;
  for (const AppFile& file : version.files) declared.insert(file.path);
  for (const fs::directory_entry& entry : visible_entries(version.folder)) {
    if (declared.contains(entry.path()) || !belongs_to_version(entry)) continue;
    version.files.push_back({.name = entry.path().filename(), .path = entry.path()});
  }
}

}  // namespace

void read_version_xml(AppVersion& version, std::vector<Diagnostic>& warnings) {
  const fs::path file = version.folder / description_file;
  if (!fs::exists(file)) return;
  for_each_element(file, "version", [&](const xml::Element& element) {
    read_version_tag(element, version, warnings);
  });
}

bool has_any_file(const AppVersion& version) {
  const auto is_there = [](const AppFile& file) { return fs::exists(file.path); };
  return std::ranges::any_of(version.files, is_there) ||
         std::ranges::any_of(visible_entries(version.folder), belongs_to_version);
}

void complete_files(AppVersion& version) {
  add_undeclared_files(version);
  if (version.files.empty()) fail(version, "the folder holds no program");
  if (version.files.size() == 1) version.files.front().main_program = true;
  if (std::ranges::count(version.files, true, &AppFile::main_program) != 1) {
    fail(version, "there are several files, so version.xml must mark exactly one <main_program/>");
  }
  for (AppFile& file : version.files) {
    std::error_code error;
    file.size = fs::file_size(file.path, error);
    if (error) {
      file.size = 0;
      fail(version, fmt::format("cannot read {}: {}", in_quotes(file.name), error.message()));
    }
    version.download_bytes += file.size;
    const fs::perms permissions = fs::status(file.path).permissions();
    file.executable = file.main_program || (permissions & fs::perms::owner_exec) != fs::perms::none;
  }
}

}  // namespace hostfit::server
