#include <fmt/format.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "support/text.hpp"
#include "system/machine.hpp"

namespace hostfit::client {
namespace {

/// A user may be called "nvidia", as on that maker's boards, and /proc/driver/nvidia must stay.
constexpr auto system_folders = std::to_array<std::string_view>(
    {"/proc/", "/sys/", "/dev/", "/etc/", "/usr/", "/lib/", "/lib64/"});
/// Inside those, the places for a user's own files.
constexpr auto personal_folders =
    std::to_array<std::string_view>({"/dev/shm/", "/etc/profiles/", "/usr/home/", "/usr/local/"});

struct PrivateNames {
  std::string home;
  std::vector<std::string> words;
};

PrivateNames private_names() {
  PrivateNames names;
  if (const char* home = std::getenv("HOME")) names.home = home;
  while (names.home.ends_with('/')) names.home.pop_back();
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"}) {
    if (const char* user = std::getenv(variable)) names.words.emplace_back(user);
  }
  if (const passwd* user = getpwuid(getuid())) names.words.emplace_back(user->pw_name);
  if (utsname machine{}; uname(&machine) == 0) {
    names.words.emplace_back(machine.nodename);
    names.words.emplace_back(split(machine.nodename, '.').front());
  }
  std::erase(names.words, "");
  // The administrator's account names nobody.
  std::erase(names.words, "root");
  if (names.home == "/root") names.home.clear();
  return names;
}

/// "build-of-ann" holds "ann", and "planning" does not.
bool holds_name(std::string_view part, std::string_view name) {
  const auto is_letter_at = [&](std::size_t at) {
    return at < part.size() && to_lower(part[at]) >= 'a' && to_lower(part[at]) <= 'z';
  };
  for (std::size_t at = part.find(name); at != std::string_view::npos;
       at = part.find(name, at + 1)) {
    if ((at == 0 || !is_letter_at(at - 1)) && !is_letter_at(at + name.size())) return true;
  }
  return false;
}

std::string anonymous_path(std::string path, const PrivateNames& names) {
  const auto lies_in = [&](std::string_view folder) { return path.starts_with(folder); };
  if (!names.home.empty() && (path == names.home || lies_in(names.home + '/'))) {
    path.replace(0, names.home.size(), "/home/user");
  }
  if (std::ranges::any_of(system_folders, lies_in) &&
      std::ranges::none_of(personal_folders, lies_in)) {
    return path;
  }
  std::vector<std::string> parts;
  for (const std::string_view part : split(path, '/')) {
    const bool is_home = !parts.empty() && parts.back() == "home" && !part.empty();
    const bool is_driver_file = part.ends_with(".icd") || contains(part, ".so");
    const auto is_in_it = [&](const std::string& name) {
      return holds_name(to_lower(part), to_lower(name));
    };
    const bool is_private = !is_driver_file && std::ranges::any_of(names.words, is_in_it);
    parts.emplace_back(is_home || is_private ? "user" : part);
  }
  return fmt::to_string(fmt::join(parts, "/"));
}

}  // namespace

std::string without_private_names(std::string_view text) {
  const PrivateNames names = private_names();
  std::string result;
  for (std::size_t start = text.find('/'); start != std::string_view::npos;
       start = text.find('/')) {
    // A home folder's own name may hold a space.
    const std::size_t sure = text.substr(start).starts_with(names.home) ? names.home.size() : 0;
    const std::size_t end =
        std::min(text.find_first_of(" \t\r\n:,;'\"`()<>", start + sure), text.size());
    const std::string path(text.substr(start, end - start));
    // The slash of an XML tag such as </nvidia_opencl> starts no path.
    const bool is_tag = text.substr(0, start).ends_with('<') && text.substr(end).starts_with('>') &&
                        path.rfind('/') == 0;
    result += text.substr(0, start);
    result += is_tag ? path : anonymous_path(path, names);
    text.remove_prefix(end);
  }
  return result.append(text);
}

}  // namespace hostfit::client
