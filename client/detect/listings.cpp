#include "detect/listings.hpp"

#include <algorithm>
#include <future>
#include <optional>
#include <span>
#include <utility>

#include "detect/cause_search.hpp"
#include "detect/locations.hpp"
#include "hostfit/common/host_io.hpp"

namespace hostfit::client {
namespace {

struct AskedDriver {
  DriverRegistration registration;
  RawDriver raw;
  Witnessed seen;
};

bool lists_well(const ProbeListing& listing) {
  return listing.status == DriverStatus::ok && listing.has_devices();
}

/// Finds out why a driver offers nothing. A hang is not repeated, which would double the wait.
void look_for_cause(AskedDriver& asked, Probe& probe) {
  RawDriver& driver = asked.raw;
  const DriverStatus status = driver.listing.status;
  const bool hung = status == DriverStatus::timeout;
  if (!asked.seen.started || driver.listing.loader_missing || hung) return;
  if (!asked.seen.no_card.empty()) {
    driver.causes.push_back({.kind = CauseKind::opens_no_device, .words = asked.seen.no_card});
    return;
  }
  if (status != DriverStatus::ok && !asked.seen.cxx_library.empty()) {
    ListingRun as_c = probe.list_driver(driver.library, {.as_c_program = true});
    const auto cause = cxx_library_to_blame(asked.seen, as_c.seen, driver.listing.detail);
    if (cause && as_c.listing.status == DriverStatus::ok) {
      driver.causes.push_back(*cause);
      driver.listing = std::move(as_c.listing);
      return;
    }
  }
  driver.causes = folders_to_blame(driver.library, [&](const Variation& variation) {
    return lists_well(probe.list_driver(driver.library, variation).listing);
  });
}

AskedDriver judge_listing(const DriverRegistration& registration, ListingRun run, Probe& probe) {
  AskedDriver asked{registration,
                    {registration.icd, registration.library, std::move(run.listing)},
                    std::move(run.seen)};
  if (asked.seen.other_drivers_answered) {
    asked.raw.listing = {};
  } else if (!lists_well(asked.raw.listing)) {
    look_for_cause(asked, probe);
  }
  return asked;
}

AskedDriver ask_alone(const DriverRegistration& registration, Probe& probe) {
  if (registration.library.empty()) {
    return {registration, {registration.icd, "", {DriverStatus::failed, registration.fault}}};
  }
  return judge_listing(registration, probe.list_driver(registration.library), probe);
}

bool has_platform(const ProbeListing& listing, const RawPlatform& platform) {
  return std::ranges::count(listing.platforms, platform.answers, &RawPlatform::answers) > 0;
}

class Lister {
 public:
  Lister(const System& system, Probe& probe) : system_(system), probe_(probe) {}

  void list(const std::vector<DriverRegistration>& registered) {
    const bool is_one_plain_driver =
        registered.size() <= 1 && std::ranges::none_of(registered, &DriverRegistration::irregular);
    // Windows's loader shows nothing of its work, so with one driver there is nothing to learn.
    if (is_one_plain_driver && system_.os() == Os::windows) return ask_each(registered);
    if (is_one_plain_driver && !registered.empty() && ask_as_only_driver(registered.front())) {
      return;
    }

    auto all = std::async(std::launch::async, [&] { return probe_.list_all_drivers(); });
    ask_each(registered);
    ListingRun together = all.get();
    if (!together.seen.started) return;
    loader_ = std::move(together.seen);
    if (!loader_.loader.empty()) follow_loader(together.listing);
    together_ = std::move(together.listing);
  }

  RawMachine machine() && {
    RawMachine raw{.together = std::move(together_),
                   .loader = std::move(loader_.loader),
                   .loader_folders = std::move(loader_.loader_folders)};
    for (AskedDriver& driver : asked_) {
      const ProbeListing& listing = driver.raw.listing;
      const bool found_none = listing.status == DriverStatus::ok && listing.platforms.empty();
      if (!driver.seen.started || (driver.registration.stands_in && found_none)) continue;
      raw.drivers.push_back(std::move(driver.raw));
    }
    return raw;
  }

 private:
  void ask_each(std::span<const DriverRegistration> registered) {
    std::vector<std::future<AskedDriver>> alone;
    for (const DriverRegistration& registration : registered) {
      if (asked_.size() + alone.size() == max_host_devices) break;
      alone.push_back(std::async(std::launch::async, ask_alone, registration, std::ref(probe_)));
    }
    for (std::future<AskedDriver>& driver : alone) asked_.push_back(driver.get());
  }

  /// Most machines have one driver, and one run then shows both it and the loader. False when the
  /// loader did not do as expected.
  bool ask_as_only_driver(const DriverRegistration& registration) {
    if (registration.library.empty() || registration.folder.empty()) return false;
    ListingRun run = probe_.list_only_driver(registration.library);
    // Without a platform, the loader may as well be at fault as the driver.
    const bool as_expected = (!run.listing.platforms.empty() || died(run.listing)) &&
                             run.seen.loader_folders == std::vector{registration.folder};
    if (!as_expected && !run.seen.loader.empty()) return false;
    loader_ = run.seen;
    asked_.push_back(judge_listing(registration, std::move(run), probe_));
    return true;
  }

  /// Sets the drivers that the usual loader would find against what this one did.
  void follow_loader(const ProbeListing& together) {
    ask_each(registered_elsewhere());
    for (AskedDriver& driver : asked_) {
      Cause cause{.kind = CauseKind::not_read_by_loader,
                  .subject = driver.registration.folder,
                  .variable = driver.registration.variable};
      if (!is_overlooked(driver, together)) {
        if (!needs_final_slash(driver, together)) continue;
        cause.working = cause.subject + '/';
      }
      driver.raw.causes.push_back(std::move(cause));
    }
    add_loaders_own(together);
  }

  [[nodiscard]] bool is_read(const std::string& folder) const {
    return std::ranges::count(loader_.loader_folders, folder) > 0;
  }

  /// The further drivers in the folders that the loader read. One that is known from a folder which
  /// it did not read takes on the registration that counts.
  std::vector<DriverRegistration> registered_elsewhere() {
    std::vector<DriverRegistration> further;
    for (const std::string& folder : loader_.loader_folders) {
      for (DriverRegistration& found : registered_in(system_, folder)) {
        const auto known = std::ranges::find_if(asked_, [&](const AskedDriver& driver) {
          const bool same_library = !found.library.empty() && driver.raw.library == found.library;
          return driver.raw.icd == found.icd || same_library;
        });
        if (known == asked_.end()) {
          further.push_back(std::move(found));
        } else if (!is_read(known->registration.folder)) {
          known->raw.icd = found.icd;
          known->registration = std::move(found);
        }
      }
    }
    return further;
  }

  bool is_overlooked(const AskedDriver& driver, const ProbeListing& together) {
    if (driver.seen.other_drivers_answered) return true;
    const std::vector<RawPlatform>& platforms = driver.raw.listing.platforms;
    if (platforms.empty() || has_platform(together, platforms.front())) return false;
    const DriverRegistration& registration = driver.registration;
    if (!registration.folder.empty()) return !is_read(registration.folder);
    // An .icd file with stray characters is read, and misread.
    if (registration.irregular && registration.icd != registration.library) return false;
    // It may be missing through a conflict, so the variable is tried with no other driver about.
    Variation named;
    named.environment = {{"OCL_ICD_VENDORS", "/"}, {"OCL_ICD_FILENAMES", std::nullopt}};
    named.environment[registration.variable] = registration.icd;
    named.as_c_program = true;
    return probe_.list_all_drivers(named).listing.platforms.empty();
  }

  /// The loader in NVIDIA's CUDA toolkit puts a file's name straight after the variable's text.
  bool needs_final_slash(const AskedDriver& driver, const ProbeListing& together) {
    const DriverRegistration& registration = driver.registration;
    const std::vector<RawPlatform>& platforms = driver.raw.listing.platforms;
    if (platforms.empty() || died(together) || has_platform(together, platforms.front()) ||
        registration.folder.empty() || registration.variable.empty() ||
        system_.environment(registration.variable) != registration.folder) {
      return false;
    }
    if (!with_final_slash_) {
      Variation mended;
      mended.environment[registration.variable] = registration.folder + '/';
      with_final_slash_ = probe_.list_all_drivers(mended).listing;
    }
    return has_platform(*with_final_slash_, platforms.front());
  }

  /// Devices that no registered driver accounts for come from the loader itself.
  void add_loaders_own(ProbeListing own) {
    for (RawPlatform& platform : own.platforms) {
      const auto offers_it = [&](const AskedDriver& driver) {
        return has_platform(driver.raw.listing, platform);
      };
      // The platform stays, since a proof finds its device by place.
      if (std::ranges::any_of(asked_, offers_it)) platform.devices.clear();
    }
    if (!own.has_devices()) return;
    asked_.push_back({.raw = {loader_.loader, loader_.loader, std::move(own)}});
  }

  const System& system_;
  Probe& probe_;
  std::vector<AskedDriver> asked_;
  std::optional<ProbeListing> together_;
  std::optional<ProbeListing> with_final_slash_;
  Witnessed loader_;
};

}  // namespace

RawMachine list_machine(const System& system, Probe& probe) {
  auto cuda = std::async(std::launch::async, [&] { return probe.list_cuda(); });
  Lister lister(system, probe);
  lister.list(registered_drivers(system));
  RawMachine raw = std::move(lister).machine();
  raw.cuda = cuda.get();
  if (raw.cuda->status == DriverStatus::ok && raw.cuda->platforms.empty()) raw.cuda.reset();
  return raw;
}

}  // namespace hostfit::client
