#include "model/disclosure.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace hostfit {
namespace {

constexpr std::string_view path_separators = "/\\";
constexpr std::string_view path_enders = " \t\r\n:,;'\"`()<>[]";

/// The same on every machine, so a path in one of them names nobody.
constexpr auto impersonal_folders = std::to_array<std::string_view>(
    {"/bin/", "/dev/", "/etc/", "/lib/", "/lib64/", "/proc/", "/sys/", "/usr/bin/", "/usr/include/",
     "/usr/lib/", "/usr/lib64/", "/usr/share/"});

/// Folders inside those in which each user has a place of their own.
constexpr auto folders_of_users =
    std::to_array<std::string_view>({"/dev/shm/", "/etc/profiles/", "/sys/fs/cgroup/"});

bool is_ascii_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
bool is_hex_digit(char c) { return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f'); }

std::string_view last_part_of(std::string_view path) {
  return path.substr(path.find_last_of(path_separators) + 1);
}

bool starts_with_form(std::string_view text, std::string_view form) {
  const auto fits = [](char wanted, char c) {
    return wanted == 'x' ? is_hex_digit(c) : wanted == c;
  };
  return std::ranges::equal(form, text.substr(0, form.size()), fits);
}

/// The length of the UUID that `text` starts with, or 0. After "GPU-" or "MIG-", AMD's tools leave
/// out the dashes, and NVIDIA's take the first digits alone.
std::size_t leading_uuid(std::string_view text, bool starts_word) {
  constexpr std::string_view whole = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  if (starts_with_form(text, whole)) return whole.size();
  // OpenCL gives 16 bytes, and an app may print them as they come.
  constexpr std::string_view bare = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";
  const auto ends_at = [&](std::size_t at) { return at == text.size() || !is_hex_digit(text[at]); };
  if (starts_word && starts_with_form(text, bare) && ends_at(bare.size())) return bare.size();
  if (!starts_with_form(text, "GPU-xxxxxxxx") && !starts_with_form(text, "MIG-xxxxxxxx")) return 0;
  return std::min(text.find_first_not_of("0123456789abcdefABCDEF-", 4), text.size());
}

/// The length of the "/", "C:\" or "\\" with which a full path starts at `at`, or 0.
std::size_t root_at(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  const char before = at > 0 ? text[at - 1] : ' ';
  // A compiler's option, such as -I, stands directly before its folder.
  const bool after_option = at >= 2 && text[at - 2] == '-' && before >= 'A' && before <= 'Z';
  if (!after_option && before != '=' && !contains(path_enders, {&before, 1})) return 0;
  if (rest.starts_with("\\\\")) return 2;
  const std::string_view after_drive = rest.substr(1, 2);
  if (is_ascii_letter(rest.front()) && (after_drive == ":\\" || after_drive == ":/")) return 3;
  const bool is_web_address = before == ':' && rest.starts_with("//") && !rest.starts_with("///");
  return rest.front() == '/' && !is_web_address && before != '<' ? 1 : 0;
}

/// A folder's name may hold spaces and apostrophes, as "C:\Users\Ann O'Hara\app.log" does.
std::size_t end_of_path(std::string_view text, std::size_t from) {
  constexpr std::size_t longest_name = 40;
  std::size_t end = std::min(text.find_first_of(path_enders, from), text.size());
  while (end < text.size() && (text[end] == ' ' || text[end] == '\'')) {
    const std::string_view ahead = text.substr(end, longest_name);
    const std::size_t next = ahead.find_first_of("/\\\t\r\n:,;\"`<>[]");
    const bool goes_on = next != std::string_view::npos &&
                         contains(path_separators, ahead.substr(next, 1)) &&
                         !contains(" '=(.", ahead.substr(next - 1, 1));
    if (!goes_on) break;
    end = std::min(text.find_first_of(path_enders, end + next), text.size());
  }
  return end;
}

/// A last part without a dot is likely a folder, and one inside "home" is the user's name.
std::string without_folders(std::string_view path) {
  const auto holds_it = [&](std::string_view folder) { return path.starts_with(folder); };
  const std::string_view name = last_part_of(path);
  const std::string_view folder = path.substr(0, path.size() - name.size() - 1);
  const bool is_impersonal = std::ranges::any_of(impersonal_folders, holds_it) &&
                             std::ranges::none_of(folders_of_users, holds_it);
  if (folder.empty() || (is_impersonal && !contains(path, " "))) {
    return std::string(path);
  }
  const bool is_home = contains_word("home users", to_lower(last_part_of(folder)));
  return contains(name, ".") && !is_home ? ".../" + std::string(name) : "...";
}

/// Gives each driver its file's name, with a number where two files have one name.
class DriverNames {
 public:
  const std::string& name_for(const std::string& icd) {
    const auto [entry, is_new] = names_.try_emplace(icd, last_part_of(icd));
    if (!is_new || icd.empty()) return entry->second;
    for (int number = 2; !taken_.insert(entry->second).second; ++number) {
      entry->second = std::string(last_part_of(icd)) + " (" + std::to_string(number) + ")";
    }
    return entry->second;
  }

 private:
  std::map<std::string, std::string> names_;
  std::set<std::string> taken_;
};

void keep_what_selection_needs(std::vector<OpenclDevice>& devices, DriverNames& names) {
  for (OpenclDevice& device : devices) {
    device.icd = names.name_for(device.icd);
    device.uuid.clear();
    device.build_log.clear();
    device.error = disclosed_text(device.error);
  }
}

}  // namespace

Host disclosed(Host host) {
  DriverNames names;
  for (DriverReport& driver : host.drivers) {
    driver.icd = names.name_for(driver.icd);
    driver.library.clear();
    driver.detail.clear();
  }
  keep_what_selection_needs(host.opencl_cpu_prop, names);
  for (Gpu& gpu : host.gpus) {
    gpu.uuid.clear();
    keep_what_selection_needs(gpu.opencl, names);
  }
  host.remarks.clear();
  return host;
}

std::string disclosed_text(std::string_view text) {
  std::string without_paths;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t root = root_at(text, at);
    const std::size_t end = root > 0 ? end_of_path(text, at + root) : at + 1;
    const std::string_view piece = text.substr(at, end - at);
    without_paths += root > 0 ? without_folders(piece) : std::string(piece);
    at = end;
  }
  return without_uuids(without_paths);
}

std::string without_uuids(std::string_view text) {
  std::string result(text);
  for (auto rest = result.begin(); rest != result.end();) {
    const bool starts_word = rest == result.begin() || !is_hex_digit(rest[-1]);
    const auto length =
        static_cast<std::ptrdiff_t>(leading_uuid({rest, result.end()}, starts_word));
    std::replace_if(rest, rest + length, is_hex_digit, '0');
    rest += std::max<std::ptrdiff_t>(length, 1);
  }
  return result;
}

}  // namespace hostfit
