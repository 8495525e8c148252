#include <algorithm>

#include "support/text.hpp"
#include "support/windows/win32.hpp"
#include "system/machine.hpp"

namespace hostfit::client {
namespace {

/// Paths are alike whatever their letters' case and their slashes' slant.
std::string folded(std::string_view text) {
  std::string result = to_lower(text);
  std::ranges::replace(result, '/', '\\');
  return result;
}

/// Renames each folder of that name to "user".
void hide_folder(std::string& text, std::string_view name) {
  if (name.empty()) return;
  const std::string sought = '\\' + folded(name) + '\\';
  for (std::size_t at = 0; (at = folded(text).find(sought, at)) != std::string::npos; ++at) {
    text.replace(at + 1, name.size(), "user");
  }
}

/// Renames each profile, whose name may be short for its owner's, or be another user's.
void hide_profiles(std::string& text) {
  constexpr std::string_view profiles = R"(:\users\)";
  for (std::size_t at = 0; (at = folded(text).find(profiles, at)) != std::string::npos;) {
    at += profiles.size();
    text.replace(at, text.find_first_of("\\/\"\r\n;", at) - at, "user");
  }
}

}  // namespace

std::string without_private_names(std::string_view text) {
  std::string result(text);
  const std::string profile = win32::variable("USERPROFILE");
  hide_folder(result, profile.substr(profile.rfind('\\') + 1));
  hide_folder(result, win32::variable("USERNAME"));
  hide_folder(result, win32::variable("COMPUTERNAME"));
  hide_profiles(result);
  return result;
}

}  // namespace hostfit::client
