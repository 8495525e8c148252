#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>

#include "detect/capture.hpp"
#include "formats/opencl/answers.hpp"
#include "model/disclosure.hpp"
#include "probe/protocol.hpp"
#include "system/describe.hpp"

namespace hostfit::client {
namespace {

class Scrubber {
 public:
  explicit Scrubber(const System& system) : system_(system) {}

  void scrub(std::string& text) const { text = without_uuids(system_.anonymous(text)); }

  void scrub(RawDriver& driver) {
    scrub(driver.icd);
    scrub(driver.library);
    scrub(driver.listing);
    for (Cause& cause : driver.causes) {
      for (std::string* text : {&cause.subject, &cause.working, &cause.words}) scrub(*text);
    }
  }

  void scrub(ProbeListing& listing) {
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

}  // namespace

Capture make_capture(const System& system, RawMachine raw) {
  Scrubber scrubber(system);
  for (RawDriver& driver : raw.drivers) scrubber.scrub(driver);
  for (std::string& folder : raw.loader_folders) scrubber.scrub(folder);
  scrubber.scrub(raw.loader);
  scrubber.scrub(raw.probe_error);
  if (raw.together) scrubber.scrub(*raw.together);
  if (raw.cuda) scrubber.scrub(*raw.cuda);
  SystemRecord record;
  for (const auto& [question, answer] : capture_system(system)) {
    record.emplace(without_uuids(question), without_uuids(answer));
  }
  return {std::move(record), std::move(raw)};
}

}  // namespace hostfit::client
