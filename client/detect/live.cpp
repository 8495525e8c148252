#include "detect/live.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "detect/locations.hpp"
#include "detect/opencl_device.hpp"
#include "detect/probe_runs.hpp"
#include "detect/proof_cache.hpp"
#include "formats/opencl/answers.hpp"
#include "hostfit/common/host_io.hpp"
#include "probe/protocol.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

RawDriver list_registered(const Registration& registration, Seconds limit) {
  return {registration.icd, registration.library,
          registration.library.empty() ? Listing{DriverStatus::failed, registration.fault}
                                       : list_driver(registration.library, limit)};
}

/// All whose change calls for a new proof. Clock and memory size are left out: with some drivers
/// they differ from run to run.
std::string subject_of(const RawDriver& driver, std::size_t index, const ListedDevice& listed,
                       const Cpu& cpu) {
  const OpenclDevice& device = listed.device;
  // Drivers count all of the CPU, but run on what a mask or a quota leaves of it.
  const std::string usable_cpu = listed.kind == DeviceKind::cpu
                                     ? fmt::format("{} x {}", cpu.count.value_or(0), cpu.model)
                                     : "";
  return printable(fmt::format(
      "{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}", device.name, device.driver_version, driver.library,
      device.platform_name, device.platform_version, index, static_cast<int>(listed.kind),
      device.available, device.uuid, device.pci_address ? to_string(*device.pci_address) : "",
      device.compute_units.value_or(0), usable_cpu));
}

void prove_driver(RawDriver& driver, const Cpu& cpu, ProofCache& cache, Seconds limit) {
  for (std::size_t place = 0; place < driver.listing.platforms.size(); ++place) {
    RawPlatform& platform = driver.listing.platforms[place];
    for (std::size_t index = 0; index < platform.devices.size(); ++index) {
      const std::optional<ListedDevice> listed =
          read_opencl_device(platform, platform.devices[index]);
      if (!listed || omission_of(*listed)) continue;
      platform.devices[index].proof = cache.get(subject_of(driver, index, *listed, cpu), [&] {
        return prove_device(driver.library, place, index, limit);
      });
    }
  }
}

}  // namespace

RawMachine list_machine(const System& system, const DetectOptions& options) {
  const Seconds limit(options.timeout_seconds);
  std::vector<Registration> registered = registered_drivers(system);
  registered.resize(std::min(registered.size(), max_host_devices));
  std::vector<std::future<RawDriver>> alone;
  alone.reserve(registered.size());
  for (const Registration& registration : registered) {
    alone.push_back(std::async(std::launch::async, list_registered, registration, limit));
  }
  std::future<Listing> together;
  if (registered.size() > 1 || std::ranges::any_of(registered, &Registration::irregular)) {
    together = std::async(std::launch::async, list_all_drivers, limit);
  }

  RawMachine raw{.cuda = list_cuda(limit)};
  if (raw.cuda->status == DriverStatus::ok && raw.cuda->platforms.empty()) raw.cuda.reset();
  for (std::size_t at = 0; at < registered.size(); ++at) {
    RawDriver driver = alone[at].get();
    const Listing& listing = driver.listing;
    const bool found_none = listing.status == DriverStatus::ok && listing.platforms.empty();
    if (!registered[at].stands_in || !found_none) raw.drivers.push_back(std::move(driver));
  }
  if (together.valid()) raw.together = together.get();
  return raw;
}

void prove_machine(RawMachine& raw, const Cpu& cpu, const DetectOptions& options) {
  const Seconds limit(options.timeout_seconds);
  ProofCache cache(cache_folder());
  if (!options.refresh) cache.load();
  for (RawDriver& driver : raw.drivers) prove_driver(driver, cpu, cache, limit);
  const Answers scalar =
      cache.get(printable("cpu|" + cpu.model), [&] { return measure_cpu(limit); });
  if (const auto speed = amount_in<Flops>(scalar, probe::key::flops)) raw.cpu_fpops = speed->value;
  cache.save();
}

}  // namespace hostfit::client
