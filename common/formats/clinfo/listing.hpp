#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hardware/listed_devices.hpp"

// Every layout of `clinfo` is first brought to this one form, which is that of `clinfo --raw`.
namespace hostfit::clinfo {

/// What clinfo printed for one query.
struct Printed {
  std::string text;
  int line = 0;
};

/// By the name of the query, such as "CL_DEVICE_NAME".
using Printout = std::map<std::string, Printed, std::less<>>;

struct Platform {
  Printout answers;
  std::optional<std::size_t> device_count;  ///< As announced; none before its devices' section.
  std::vector<Printout> devices;
};

struct Listing {
  std::size_t platform_count = 0;  ///< As announced.
  std::vector<Platform> platforms;
  std::string loader_vendor;
  int last_line = 0;
};

/// Empty when it was not asked, or an error stands in its place.
std::string_view text_of(const Printout& printout, std::string_view query);

bool is_text_listing(std::string_view text);
Listing read_text_listing(std::string_view text, std::string_view file);

bool is_json_listing(std::string_view text);
Listing read_json_listing(std::string_view text, std::string_view file);

/// None for a device that was cut off before its name or type.
std::optional<ListedDevice> read_device(const Printout& platform, const Printout& device,
                                        std::string_view file);

/// Sets the OS, the CPU and the platforms, each as far as the drivers' words give it away.
void infer_machine(const Listing& listing, const std::vector<ListedDevice>& devices, Host& host);

}  // namespace hostfit::clinfo
