#include "formats/clinfo/clinfo.hpp"

#include "formats/clinfo/listing.hpp"
#include "formats/pasted_text.hpp"
#include "support/text.hpp"

namespace hostfit::clinfo {
namespace {

struct Devices {
  std::vector<ListedDevice> listed;
  bool all_there = true;
};

Devices devices_in(const Listing& listing, std::string_view file) {
  Devices devices{.all_there = listing.platforms.size() >= listing.platform_count};
  for (std::size_t number = 0; number < listing.platforms.size(); ++number) {
    const Platform& platform = listing.platforms[number];
    if (!platform.device_count || platform.devices.size() < *platform.device_count) {
      devices.all_there = false;
    }
    for (std::uint32_t index = 0; index < platform.devices.size(); ++index) {
      const Printout& answers = platform.devices[index];
      std::optional<ListedDevice> listed = read_device(platform.answers, answers, file);
      if (!listed || !answers.contains("CL_DEVICE_EXTENSIONS")) devices.all_there = false;
      if (!listed) continue;
      listed->platform = number;
      listed->device.device_index = index;
      devices.listed.push_back(std::move(*listed));
    }
  }
  return devices;
}

}  // namespace

bool is_output(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{')) return is_json_listing(text);
  // What a BOINC message quotes, such as a task's error output, is not ours to read.
  return !starts_as_xml(text) && is_text_listing(text);
}

Host read_host(std::string_view text, std::string_view file, std::vector<Diagnostic>* notes) {
  const Listing listing =
      is_json_listing(text) ? read_json_listing(text, file) : read_text_listing(text, file);
  Devices devices = devices_in(listing, file);

  Host host{.source = Source::clinfo};
  if (!devices.all_there) {
    Diagnostic cut{std::string(file), listing.last_line, "this clinfo output is cut short"};
    if (devices.listed.empty()) {
      cut.message += " before it describes a device; paste all of it";
      throw InputError(cut);
    }
    cut.message += ", so devices or their facts are missing";
    host.remarks.push_back(cut.message);
    if (notes != nullptr) notes->push_back(std::move(cut));
  }
  infer_machine(listing, devices.listed, host);
  add_opencl_devices(host, std::move(devices.listed));
  return host;
}

}  // namespace hostfit::clinfo
