#include "host_or_capture.hpp"

#include <string>
#include <utility>

#include "detect/capture.hpp"
#include "detect/interpret.hpp"
#include "formats/host_json.hpp"
#include "formats/host_limits.hpp"
#include "support/text.hpp"
#include "system/describe.hpp"

namespace hostfit {
namespace {

std::size_t entries_in(const client::ProbeListing& listing) {
  std::size_t count = listing.platforms.size();
  for (const client::RawPlatform& platform : listing.platforms) count += platform.devices.size();
  return count;
}

/// Devices are compared pair by pair, and anybody may send a capture to a server.
void check_size(const client::RawMachine& raw, std::string_view file) {
  std::size_t entries = raw.drivers.size() + (raw.together ? entries_in(*raw.together) : 0);
  for (const client::RawDriver& driver : raw.drivers) entries += entries_in(driver.listing);
  if (entries <= max_all_entries && (!raw.cuda || entries_in(*raw.cuda) <= max_host_devices))
    return;
  throw InputError({std::string(file), 0, "is a capture with more devices than a host may have"});
}

Host read_capture_or_json(std::string_view text, std::string_view file) {
  if (!contains(text, "\"hostfit_capture\"")) return read_host_json(text, file);
  client::Capture capture = client::read_capture(text, file);
  check_size(capture.raw, file);
  const client::System system = client::System::replay(std::move(capture.system));
  return client::interpret(client::describe_system(system), std::move(capture.raw)).host;
}

}  // namespace

Host read_host_or_capture(std::string_view text, std::string_view file,
                          std::vector<Diagnostic>* notes) {
  return read_host(text, file, notes, read_capture_or_json);
}

}  // namespace hostfit
