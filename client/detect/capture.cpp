#include "detect/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/json_record.hpp"
#include "formats/opencl/answers.hpp"
#include "probe/protocol.hpp"
#include "support/text.hpp"
#include "system/describe.hpp"

namespace hostfit::client {

void visit_fields(Like<RawDevice> auto& device, auto&& field) {
  field("answers", device.answers);
  field("proof", device.proof);
}

void visit_fields(Like<RawPlatform> auto& platform, auto&& field) {
  field("answers", platform.answers);
  field("devices", platform.devices);
}

void visit_fields(Like<Listing> auto& listing, auto&& field) {
  field("status", listing.status);
  field("detail", listing.detail);
  field("loader_missing", listing.loader_missing);
  field("platforms", listing.platforms);
}

void visit_fields(Like<RawDriver> auto& driver, auto&& field) {
  field("icd", driver.icd);
  field("library", driver.library);
  field("listing", driver.listing);
}

void visit_fields(Like<Capture> auto& capture, auto&& field) {
  field("drivers", capture.raw.drivers);
  field("together", capture.raw.together);
  field("cuda", capture.raw.cuda);
  field("cpu_fpops", capture.raw.cpu_fpops);
  field("system", capture.system);
}

namespace {

constexpr const char* version_key = "hostfit_capture";

class Scrubber {
 public:
  explicit Scrubber(const System& system) : system_(system) {}

  void scrub(std::string& text) const { text = system_.anonymous(text); }

  void scrub(Listing& listing) {
    scrub(listing.detail);
    for (RawPlatform& platform : listing.platforms) {
      scrub(platform.answers);
      for (RawDevice& device : platform.devices) {
        scrub(device.answers);
        scrub(device.proof);
      }
    }
  }

 private:
  void scrub(Answers& answers) {
    for (auto& [key, value] : answers) {
      if (key != "CL_DEVICE_UUID_KHR" && key != probe::key::uuid) {
        scrub(value);
      } else if (!uuid_in(answers, key).empty()) {
        const std::size_t number = uuids_.emplace(value, uuids_.size() + 1).first->second;
        value = fmt::format("0 0 0 0 0 0 0 0 0 0 0 0 0 0 {} {}", number / 256, number % 256);
      }
    }
  }

  const System& system_;
  std::map<std::string, std::size_t> uuids_;
};

void check_version(const Json& json, std::string_view file) {
  const Json* version = json.is_object() ? JsonForm::find(json, version_key) : nullptr;
  if (version == nullptr || !version->is_number_unsigned()) {
    throw InputError({std::string(file), 1, "is not a capture; `hostfit capture FILE` makes one"});
  }
  if (*version > capture_version) {
    throw InputError({std::string(file), 1,
                      fmt::format("is a capture of version {}, which needs a newer hostfit",
                                  to_json_line(*version))});
  }
}

}  // namespace

Capture make_capture(const System& system, RawMachine raw) {
  Scrubber scrubber(system);
  for (RawDriver& driver : raw.drivers) {
    scrubber.scrub(driver.icd);
    scrubber.scrub(driver.library);
    scrubber.scrub(driver.listing);
  }
  if (raw.together) scrubber.scrub(*raw.together);
  if (raw.cuda) scrubber.scrub(*raw.cuda);
  return {capture_system(system), std::move(raw)};
}

std::string write_capture(const Capture& capture) {
  Json json{{version_key, capture_version}, {"written_by", "hostfit " HOSTFIT_VERSION}};
  json.update(JsonForm::write(capture));
  return std::string(trim(to_json_indented(json))) + '\n';
}

Capture read_capture(std::string_view text, std::string_view file) {
  const Json json = parse_json(text, file);
  check_version(json, file);
  Capture capture;
  try {
    JsonForm::read(json, capture, {});
  } catch (const JsonValueError& error) {
    throw error.located(text, file);
  }
  return capture;
}

}  // namespace hostfit::client
