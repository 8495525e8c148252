#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "formats/xml/tree.hpp"

// The readers of a project folder's files.
namespace hostfit::server {

inline constexpr std::size_t max_project_file_bytes = std::size_t{4} << 20U;

inline constexpr std::string_view description_file = "version.xml";

/// Calls `read` with each element inside the root, whose name must be `root` unless that is empty.
void for_each_element(const std::filesystem::path& file, std::string_view root,
                      const std::function<void(const xml::Element&)>& read);

/// What project.xml lists. An empty list restricts nothing.
struct ProjectListing {
  std::vector<std::string> platforms;
  std::vector<App> apps;
  std::vector<std::string> deprecated_apps;
};

ProjectListing read_listing(const std::filesystem::path& file, std::vector<Diagnostic>& warnings);

/// What config.xml sets.
struct ProjectConfig {
  std::string long_name;  ///< Empty when it gives none.
  bool prefer_primary_platform = false;
  std::uint32_t max_ncpus = Settings().max_ncpus;
};

ProjectConfig read_config(const std::filesystem::path& file, std::vector<Diagnostic>& warnings);

/// Reads the folder's version.xml, if it has one. `version.files` then holds the declared files.
void read_version_xml(AppVersion& version, std::vector<Diagnostic>& warnings);

/// BOINC's 71603, or its older 716 for 7.16.0.
Version client_version_of(std::uint32_t number);

/// Whether any file that would belong to the version is there.
bool has_any_file(const AppVersion& version);

/// Whether a version that was read earlier could be sent then, and has gained no file since. One
/// that was seen while its folder was being filled is no good state to go back to.
bool is_live_with_same_files(const AppVersion& former);

/// Adds the files of the folder that version.xml does not name. Throws `InputError`.
void add_undeclared_files(AppVersion& version, std::vector<Diagnostic>& warnings);

/// Adds the folder's other files, and finds the sizes and the main program.
/// Throws `InputError` when the version could not be delivered.
void complete_files(AppVersion& version, std::vector<Diagnostic>& warnings);

/// The name by which the app opens it.
const std::string& opened_name(const AppFile& file);

/// True of a link that leads nowhere too, which must fail to be read rather than count as absent.
bool is_there(const std::filesystem::path& path);

/// Whether the name is one that editors, file managers and copying programs leave behind.
bool is_leftover(std::string_view name);

/// The entries of a folder by name, without those that start with a dot.
std::vector<std::filesystem::directory_entry> visible_entries(const std::filesystem::path& folder);

}  // namespace hostfit::server
