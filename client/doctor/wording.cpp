#include "doctor/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "doctor/hardware_knowledge.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::client {

std::string in_words(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') ||
           contains("/._-+,:", {&c, 1});
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

std::string title_of(const DisplayAdapter& adapter) {
  const Vendor vendor = vendor_of(adapter);
  const std::string_view maker =
      vendor == Vendor::other ? std::string_view(adapter.vendor_name) : title_of_vendor(vendor);
  std::string name = adapter.device_name.empty() ? "GPU" : adapter.device_name;
  if (!name.starts_with(maker)) name = fmt::format("{} {}", maker, name);
  return fmt::format("{} ({:04x}:{:04x} at {})", name, adapter.vendor_id, adapter.device_id,
                     to_string(adapter.address));
}

std::string title_of(const DriverReport& driver) {
  if (driver.library.empty() || driver.library == driver.icd) return driver.icd;
  return fmt::format("{} ({})", driver.icd, driver.library);
}

std::string driver_title(const OpenclDevice& device) {
  const std::string& name =
      device.platform_name.empty() ? device.platform_vendor : device.platform_name;
  return device.icd.empty() ? name : fmt::format("{} ({})", name, device.icd);
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

bool lies_in(std::string_view path, std::string_view folder) {
  while (folder.ends_with('/')) folder.remove_suffix(1);
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/');
}

void add_once(std::vector<std::string>& items, std::string_view item) {
  if (!item.empty() && std::ranges::count(items, item) == 0) items.emplace_back(item);
}

}  // namespace hostfit::client
