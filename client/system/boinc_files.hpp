#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "hostfit/common/device.hpp"

// The answers that come from BOINC's data folder, on every system. Its files hold account keys,
// passwords and addresses, so an answer holds only the facts that the doctor needs (see rows.hpp).
//
//   boinc-job             the data folder, when this process runs in one of its slots
//   boinc-config FOLDER   from cc_config.xml
//   boinc-state FOLDER    from client_state.xml
//   boinc-prefs FOLDER    from the computing preferences
//   boinc-coprocs FOLDER  all of coproc_info.xml
namespace hostfit::client {

/// The answer for a file that is there, but cannot be read.
inline constexpr std::string_view unreadable_answer = "unreadable\n";

/// How each project's address starts in an answer, whatever its scheme.
inline constexpr std::string_view project_url_start = "http://";
/// How the name of a project's app starts.
inline constexpr std::string_view app_name_start = "app=";

/// BOINC takes addresses for one that differ in scheme, letter case, "www." or slashes.
std::string canonical_project_url(std::string_view url);

struct GpuTag {
  std::string_view name;
  Vendor vendor;
};

inline constexpr auto ignore_tags = std::to_array<GpuTag>({
    {"ignore_nvidia_dev", Vendor::nvidia},
    {"ignore_cuda_dev", Vendor::nvidia},
    {"ignore_ati_dev", Vendor::amd},
    {"ignore_intel_dev", Vendor::intel},
    {"ignore_apple_dev", Vendor::apple},
});

std::optional<std::string> ask_boinc_folder(const std::filesystem::path& root,
                                            std::string_view verb, const std::string& folder);

}  // namespace hostfit::client
