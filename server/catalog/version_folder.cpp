#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <set>
#include <system_error>

#include "catalog/file_cache.hpp"
#include "catalog/project_files.hpp"
#include "catalog/tags.hpp"
#include "catalog/version_needs.hpp"
#include "engine/internals.hpp"
#include "protocol/messages.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr Vocabulary version_tags{
    .obeyed =
        "beta deprecated dont_throttle needs_network is_wrapper min_core_version "
        "max_core_version api_version file_prefix trial rollout_percent",
    .repeated = "file needs does_not_need",
    .misplaced =
        "command_line cmdline physical_name logical_name main_program copy_file min_version "
        "cpu_feature glibc cuda_code"};
constexpr Vocabulary file_tags{.obeyed = "physical_name logical_name main_program copy_file",
                               .repeated = "url",
                               .harmless = "gzip",
                               .misplaced =
                                   "file beta deprecated trial command_line min_core_version "
                                   "max_core_version rollout_percent"};
constexpr Vocabulary trial_tags{.obeyed = "command_line", .others = Vocabulary::Others::refused};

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
  if (written->parts[0] == 0) return std::nullopt;
  return client_version_of(written->parts[0]);
}

double read_percent(const xml::Element& element) {
  const std::optional<double> percent = parse_real(element.text());
  if (!percent || !is_percent(*percent)) {
    element.fail(fmt::format("<{}> holds {}, which is not a number from 0 to 100", element.name(),
                             in_quotes(element.raw())));
  }
  return *percent;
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

AppFile read_declared_file(const xml::Element& element, const fs::path& folder,
                           std::vector<Diagnostic>& warnings) {
  check_children(element, file_tags, warnings);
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
  } else if (tag == "rollout_percent") {
    version.rollout_percent = read_percent(element);
    version.has_own_rollout = true;
  } else if (to_lower(tag).starts_with("rollout")) {  // Ignoring it would release to every host.
    element.fail(fmt::format("there is no tag <{}>; did you mean <rollout_percent>?", tag));
  } else if (tag == "api_version") {
    version.api_version = element.text();
  } else if (tag == "file_prefix") {
    version.file_prefix = element.text();
  } else if (tag == "needs" || tag == "does_not_need") {
    read_need_amendments(element, version);
  } else if (tag == "trial") {
    check_children(element, trial_tags, warnings);
    const std::optional<xml::Element> arguments = element.child("command_line");
    if (arguments || element.flag()) version.trial = {arguments ? arguments->text() : ""};
  }
}

[[noreturn]] void fail(const AppVersion& version, const std::string& message) {
  throw InputError({version.folder.string(), 0, message});
}

/// Such as "version.xml.1" or "version (copy).xml", which must not be sent.
bool is_stray_description(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.starts_with(description_file) ||
         (lower.starts_with("version ") && lower.ends_with(".xml"));
}

bool is_candidate(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  return !entry.is_directory() && name != description_file && !name.ends_with(".sig");
}

bool belongs_to_version(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  return is_candidate(entry) && !is_leftover(name) && !is_stray_description(name);
}

/// Each file must be able to lie in a client's folder for the project, and in that for the job.
void check_names(const AppVersion& version) {
  std::set<std::string_view> names;
  std::set<std::string_view> opened_names;
  for (const AppFile& file : version.files) {
    if (!report::is_portable_name(file.name)) {
      fail(version, in_quotes(file.name) + " is not a name that clients can give a file");
    }
    if (!names.insert(file.name).second || !opened_names.insert(opened_name(file)).second) {
      fail(version,
           in_quotes(file.name) + " has the same name or logical name as another of its files");
    }
  }
}

void measure(AppFile& file, const AppVersion& version) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file.path, error);
  const Descriptor opened = error ? Descriptor() : open_descriptor(file.path);
  if (!opened) {
    const std::string cause = error ? error.message() : std::generic_category().message(errno);
    fail(version, fmt::format("cannot read {}: {}", in_quotes(file.name), cause));
  }
  if (is_being_written(opened)) fail(version, in_quotes(file.name) + " is still being written");
  file.size = size;
  const fs::perms permissions = fs::status(file.path).permissions();
  file.executable = file.main_program || (permissions & fs::perms::owner_exec) != fs::perms::none;
}

}  // namespace

Version client_version_of(std::uint32_t number) {
  if (number < 10000) number *= 100;
  return Version::of(number / 10000, number / 100 % 100, number % 100);
}

const std::string& opened_name(const AppFile& file) {
  return file.open_name.empty() ? file.name : file.open_name;
}

void read_version_xml(AppVersion& version, std::vector<Diagnostic>& warnings) {
  const fs::path file = version.folder / description_file;
  if (!is_there(file)) return;
  TagCheck tags(version_tags, warnings);
  for_each_element(file, "version", [&](const xml::Element& element) {
    tags.check(element);
    read_version_tag(element, version, warnings);
  });
}

bool has_any_file(const AppVersion& version) {
  const auto exists = [](const AppFile& file) { return fs::exists(file.path); };
  return std::ranges::any_of(version.files, exists) ||
         std::ranges::any_of(visible_entries(version.folder), belongs_to_version);
}

bool is_live_with_same_files(const AppVersion& former) {
  const auto is_new = [&](const fs::directory_entry& entry) {
    return belongs_to_version(entry) &&
           std::ranges::count(former.files, entry.path(), &AppFile::path) == 0;
  };
  return !former.deprecated && former.fault.empty() &&
         std::ranges::none_of(visible_entries(former.folder), is_new);
}

void add_undeclared_files(AppVersion& version, std::vector<Diagnostic>& warnings) {
  std::set<fs::path> declared;
  for (const AppFile& file : version.files) declared.insert(file.path);
  for (const fs::directory_entry& entry : visible_entries(version.folder)) {
    if (declared.contains(entry.path()) || !is_candidate(entry)) continue;
    const std::string name = entry.path().filename();
    if (belongs_to_version(entry)) {
      version.files.push_back({.name = name, .path = entry.path()});
    } else if (is_stray_description(name) && !is_there(version.folder / description_file)) {
      // It may well say <beta/>.
      fail(version,
           fmt::format("there is {}, but no version.xml; rename or remove it", in_quotes(name)));
    } else {
      warnings.push_back({entry.path().string(), 0,
                          "is not sent, for it looks like a back-up or an unfinished copy; if the "
                          "app needs it, name it in a <file>"});
    }
  }
}

void complete_files(AppVersion& version, std::vector<Diagnostic>& warnings) {
  add_undeclared_files(version, warnings);
  if (version.files.empty()) fail(version, "the folder holds no program");
  if (version.files.size() > report::max_version_files) {
    fail(version, fmt::format("it has more than the limit of {} files", report::max_version_files));
  }
  if (version.files.size() == 1) version.files.front().main_program = true;
  if (std::ranges::count(version.files, true, &AppFile::main_program) != 1) {
    fail(version, "there are several files, so version.xml must mark exactly one <main_program/>");
  }
  check_names(version);
  for (AppFile& file : version.files) {
    measure(file, version);
    version.download_bytes += file.size;
  }
}

}  // namespace hostfit::server
