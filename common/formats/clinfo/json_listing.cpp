#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "formats/clinfo/listing.hpp"
#include "formats/host_limits.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::clinfo {
namespace {

const Json& member(const Json& object, const std::string& key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

/// A set of flags is an object that names them, so its text serves as `--raw`'s would.
Printout answers_in(const Json& object, std::string_view file) {
  Printout answers;
  if (!object.is_object()) return answers;
  for (const auto& [query, value] : object.items()) {
    if (value.is_null() || value.contains("error")) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : to_json_line(value);
    if (value.is_string() && text.size() > max_long_text_bytes) {
      throw InputError({std::string(file), 0,
                        fmt::format("{} is longer than the limit of {} bytes", in_quotes(query),
                                    max_long_text_bytes)});
    }
    // Lists of versions may be far longer, and are not read.
    if (text.size() > max_long_text_bytes) continue;
    answers.emplace(query, Printed{std::string(trim(text))});
  }
  return answers;
}

}  // namespace

bool is_json_listing(std::string_view text) {
  const std::string_view start = trim(text).substr(0, 128);
  // A tool that sorts the keys puts the devices first.
  return start.starts_with('{') &&
         (contains(start, "\"CL_PLATFORM_") || contains(start, "\"icd_loader\"") ||
          contains(start, "\"online\""));
}

Listing read_json_listing(std::string_view text, std::string_view file) {
  const Json root = parse_json(text, file);
  const Json& devices = member(root, "devices");
  Listing listing;
  std::size_t entries = 0;
  const auto count_entry = [&] {
    if (++entries <= max_host_devices) return;
    throw InputError({std::string(file), 0,
                      fmt::format("has more than {} platforms and devices", max_host_devices)});
  };
  for (const Json& answers : member(root, "platforms")) {
    count_entry();
    const std::size_t number = listing.platforms.size();
    Platform& platform = listing.platforms.emplace_back(Platform{answers_in(answers, file)});
    if (!devices.is_array() || number >= devices.size()) continue;
    for (const Json& device : member(devices[number], "online")) {
      count_entry();
      platform.devices.push_back(answers_in(device, file));
    }
    platform.device_count = platform.devices.size();
  }
  listing.loader_vendor = text_of(answers_in(member(root, "icd_loader"), file), "CL_ICDL_VENDOR");
  return listing;
}

}  // namespace hostfit::clinfo
