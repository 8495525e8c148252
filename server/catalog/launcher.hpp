#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include "catalog/keys/project_keys.hpp"

// BOINC's client counts a job as done only when it leaves a finish file, and cannot pause or stop a
// program that does not listen to it. The launcher sees to both for one that knows nothing of
// BOINC.
namespace hostfit::server {

/// The same for every project, so that it can be signed once, away from the server.
std::string_view launcher_script();
/// Clients keep files by name, so the name changes whenever the script does.
const std::string& launcher_name();

bool launcher_runs_on(std::string_view platform);

/// Windows needs a program, which the admin copies into the keys folder from the client's zip.
inline constexpr std::string_view windows_launcher_file = "hostfit-launcher.exe";
inline constexpr std::string_view windows_launcher_platform = "windows_x86_64";
/// False when it is absent, is being copied in, or is an early one that runs unverified files.
bool is_windows_launcher(const std::filesystem::path& program);
std::string windows_launcher_name(std::string_view sha256);

/// A job gives the launcher its program as a link of this name, which also holds the time limit.
std::string launcher_link_name(std::chrono::seconds time_limit);

/// Whether the present BOINC key has signed the first release's script, which ran unverified files.
bool has_signed_unsafe_launcher(const std::filesystem::path& key_folder, const ProjectKeys& keys);

}  // namespace hostfit::server
