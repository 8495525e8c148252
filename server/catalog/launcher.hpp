#pragma once

#include <chrono>
#include <string>
#include <string_view>

// BOINC's client counts a job as done only when it leaves a finish file, and cannot stop a program
// that does not listen to it. The launcher does both for a program that knows nothing of BOINC.
namespace hostfit::server {

/// The same for every project, so that it can be signed once, away from the server.
std::string_view launcher_script();
/// Clients keep files by name, so the name changes whenever the script does.
const std::string& launcher_name();

bool launcher_runs_on(std::string_view platform);

/// Windows needs a program, which the admin copies into the keys folder from the client's zip.
inline constexpr std::string_view windows_launcher_file = "hostfit-launcher.exe";
inline constexpr std::string_view windows_launcher_platform = "windows_x86_64";
std::string windows_launcher_name(std::string_view sha256);

/// A job gives the launcher its program as a link of this name, which also holds the time limit.
std::string launcher_link_name(std::chrono::seconds time_limit);

}  // namespace hostfit::server
