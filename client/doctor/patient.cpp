#include "doctor/patient.hpp"

#include <algorithm>
#include <tuple>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/packages.hpp"
#include "doctor/wording.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using Cards = std::vector<const Card*>;

/// Old cards show each further screen as a function of its own.
bool is_second_head(const Card& card, const Inspection& inspection) {
  PciAddress first = card.adapter.address;
  first.function = 0;
  return card.adapter.address != first &&
         std::ranges::any_of(inspection.cards,
                             [&](const Card& other) { return other.adapter.address == first; });
}

bool at_same_address(const Card& card, const Gpu& gpu) {
  return card.adapter.address == gpu.pci_address;
}

/// Some drivers leave out the PCI domain.
bool in_same_slot(const Card& card, const Gpu& gpu) {
  PciAddress address = card.adapter.address;
  address.domain = 0;
  return address == gpu.pci_address;
}

/// The bus knows "GM204 [GeForce GTX 980]" where a driver says "NVIDIA GeForce GTX 980".
bool of_same_model(const Card& card, const Gpu& gpu) {
  const std::string_view bracket = split(card.adapter.device_name, '[').back();
  const std::string_view model = split(bracket, ']').front();
  return vendor_of(card.adapter) == gpu.vendor && !model.empty() &&
         contains_any_case(gpu.name, model);
}

bool of_same_vendor(const Card& card, const Gpu& gpu) {
  return vendor_of(card.adapter) == gpu.vendor &&
         generation_of(card.adapter).support != Support::never;
}

/// How well a card is placed to be the one behind a GPU whose driver gives no address.
auto readiness(const Card* card) {
  const bool open = std::ranges::all_of(
      card->nodes, [](const DeviceNode& node) { return node.access == NodeAccess::granted; });
  return std::tuple(open && !card->nodes.empty(), generation_of(card->adapter).support);
}

Cards unoffered_cards(const Host& host, const Inspection& inspection) {
  Cards cards;
  for (const Card& card : inspection.cards) {
    const bool computes = generation_of(card.adapter).support != Support::display_only;
    if (computes && !is_second_head(card, inspection)) cards.push_back(&card);
  }
  std::vector<const Gpu*> gpus;
  for (const Gpu& gpu : host.gpus) {
    if (!gpu.opencl.empty()) gpus.push_back(&gpu);
  }
  std::ranges::stable_sort(cards, std::greater{}, readiness);
  // Each GPU accounts for one card, on the strongest evidence that there is.
  for (const auto is_that : {at_same_address, in_same_slot, of_same_model, of_same_vendor}) {
    for (const Gpu*& gpu : gpus) {
      const auto card = std::ranges::find_if(cards, [&](auto* one) { return is_that(*one, *gpu); });
      if (card == cards.end()) continue;
      cards.erase(card);
      gpu = nullptr;
    }
    std::erase(gpus, nullptr);
  }
  std::ranges::sort(cards, {}, [](const Card* card) { return card->adapter.address; });
  return cards;
}

}  // namespace

Patient::Patient(const Detection& detected, const Inspection& inspected)
    : detection(detected),
      host(detected.host),
      inspection(inspected),
      unoffered(unoffered_cards(host, inspection)),
      boinc_gpus(boinc_gpus_of(inspection.boinc, host)) {}

bool Patient::lacks_loader() const {
  return !detection.loader_error.empty() || (host.drivers.empty() && !inspection.has_loader);
}

bool Patient::has_usable_gpu() const {
  return std::ranges::any_of(
      host.gpus, [](const Gpu& gpu) { return std::ranges::any_of(gpu.opencl, is_usable); });
}

bool Patient::has_usable_device() const {
  return has_usable_gpu() || std::ranges::any_of(host.opencl_cpu_prop, is_usable);
}

std::vector<const DriverReport*> Patient::drivers_for(Vendor vendor) const {
  std::vector<const DriverReport*> drivers;
  for (const DriverReport& driver : host.drivers) {
    const auto offers_one = [&](const ListedDevice& listed) {
      return listed.device.icd == driver.icd && listed.kind == DeviceKind::gpu &&
             hostfit::vendor_of(listed.device) == vendor;
    };
    if (is_gpu_driver_for(driver.icd, vendor) || is_gpu_driver_for(driver.library, vendor) ||
        std::ranges::any_of(detection.listed, offers_one)) {
      drivers.push_back(&driver);
    }
  }
  return drivers;
}

bool Patient::is_registered(const InstalledDriver& driver) const {
  return std::ranges::any_of(host.drivers, [&](const DriverReport& report) {
    return contains(report.library, driver.stem);
  });
}

const DriverReport* Patient::driver_at(std::string_view icd) const {
  const auto found = std::ranges::find(host.drivers, icd, &DriverReport::icd);
  return found != host.drivers.end() ? &*found : nullptr;
}

bool Patient::has_cause(std::string_view icd, CauseKind kind) const {
  return std::ranges::any_of(
      detection.causes, [&](const Cause& cause) { return cause.icd == icd && cause.kind == kind; });
}

bool Patient::is_stopped_from_outside(std::string_view icd) const {
  return std::ranges::any_of(detection.causes, [&](const Cause& cause) {
    return cause.icd == icd && stops_all_apps(cause);
  });
}

std::string Patient::complaint_of(std::string_view icd) const {
  const auto driver = std::ranges::find(detection.raw.drivers, icd, &RawDriver::icd);
  return driver != detection.raw.drivers.end() ? driver->listing.detail : "";
}

std::vector<std::string> Patient::resources_behind(std::string_view icd,
                                                   std::string_view library) const {
  std::vector<std::string> resources;
  const auto has_it = [&](const std::vector<OpenclDevice>& routes) {
    return std::ranges::count(routes, icd, &OpenclDevice::icd) > 0;
  };
  for (const Gpu& gpu : host.gpus) {
    if (has_it(gpu.opencl) || (gpu.opencl.empty() && is_gpu_driver_for(library, gpu.vendor))) {
      add_once(resources, resource_name(gpu));
    }
  }
  for (const Card* card : unoffered) {
    if (is_gpu_driver_for(library, vendor_of(card->adapter))) {
      add_once(resources, resource_of(card->adapter));
    }
  }
  if (has_it(host.opencl_cpu_prop)) add_once(resources, cpu_resource);
  return resources;
}

bool Patient::boinc_found_all(Vendor vendor) const {
  const auto found = std::ranges::count_if(boinc_gpus, [&](const BoincGpu& gpu) {
    return gpu.seen->vendor == vendor && !gpu.is_repeat && !gpu.seen->opencl.empty();
  });
  const auto offered = std::ranges::count_if(
      host.gpus, [&](const Gpu& gpu) { return gpu.vendor == vendor && !gpu.opencl.empty(); });
  const auto others = std::ranges::count_if(unoffered, [&](const Card* card) {
    return vendor_of(card->adapter) == vendor &&
           generation_of(card->adapter).support >= Support::legacy;
  });
  return found > 0 && found >= offered + others;
}

bool Patient::boinc_found_cpu(const OpenclDevice& cpu) const {
  const std::optional<Host>& seen = inspection.boinc.seen;
  return seen && std::ranges::any_of(seen->opencl_cpu_prop, [&](const OpenclDevice& other) {
           return trim(other.platform_vendor) == trim(cpu.platform_vendor);
         });
}

std::optional<Version> Patient::mesa_version() const {
  // Clover tells it even without a device, as in "OpenCL 1.1 Mesa 22.3.6". Rusticl does not.
  for (const RawDriver& driver : detection.raw.drivers) {
    for (const RawPlatform& platform : driver.listing.platforms) {
      const std::string text = text_in(platform.answers, "CL_PLATFORM_VERSION");
      const std::vector<std::string_view> words = split_words(text);
      if (words.size() > 3 && words[2] == "Mesa") return Version::from_prefix(words[3]);
    }
  }
  return mesa_version_of(inspection.distribution);
}

WantedItems Patient::rusticl_drivers() const {
  WantedItems wanted{rusticl_variable};
  const auto comes_from_rusticl = [&](const OpenclDevice& route) {
    const DriverReport* driver = driver_at(route.icd);
    return driver != nullptr && is_rusticl(*driver);
  };
  const std::optional<Version> mesa = mesa_version();
  for (const Card& card : inspection.cards) {
    const std::optional<MesaDriver> driver = rusticl_driver_for(card.adapter);
    if (!driver) continue;
    const bool is_offered = std::ranges::any_of(host.gpus, [&](const Gpu& gpu) {
      return gpu.vendor == vendor_of(card.adapter) &&
             std::ranges::any_of(gpu.opencl, comes_from_rusticl);
    });
    const bool waits = std::ranges::count(unoffered, &card) > 0 &&
                       mesa.value_or(driver->first_release) >= driver->first_release;
    if (is_offered || waits) add_once(wanted.items, driver->name);
  }
  for (const BoardGpu& gpu : inspection.board_gpus) {
    if (gpu.opencl == BoardOpencl::rusticl) add_once(wanted.items, gpu.mesa_driver);
  }
  return wanted;
}

bool is_rusticl(const DriverReport& driver) {
  return contains_any_case(file_name(driver.library), "rusticl");
}

}  // namespace hostfit::client
