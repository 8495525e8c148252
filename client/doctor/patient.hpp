#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detect/detect.hpp"
#include "doctor/boinc_gpus.hpp"
#include "doctor/remedies.hpp"
#include "system/inspection.hpp"

namespace hostfit::client {

/// What the drivers offer, set beside what the machine has.
struct Patient {
  Patient(const Detection& detected, const Inspection& inspected);

  [[nodiscard]] bool lacks_loader() const;
  [[nodiscard]] bool has_usable_gpu() const;
  [[nodiscard]] bool has_usable_device() const;
  /// The registered drivers for that vendor's GPUs.
  [[nodiscard]] std::vector<const DriverReport*> drivers_for(Vendor vendor) const;
  [[nodiscard]] bool is_registered(const InstalledDriver& driver) const;
  /// The driver that this file registers, or null.
  [[nodiscard]] const DriverReport* driver_at(std::string_view icd) const;
  [[nodiscard]] bool has_cause(std::string_view icd, CauseKind kind) const;
  /// Whether something outside that driver keeps every app from using it.
  [[nodiscard]] bool is_stopped_from_outside(std::string_view icd) const;
  /// What a driver that offers no device printed, if anything.
  [[nodiscard]] std::string complaint_of(std::string_view icd) const;
  /// The resources of the devices that a driver lists, and of the cards that wait for it.
  [[nodiscard]] std::vector<std::string> resources_behind(std::string_view icd,
                                                          std::string_view library) const;
  /// Whether BOINC found as many of that vendor's GPUs as there are.
  [[nodiscard]] bool boinc_found_all(Vendor vendor) const;
  [[nodiscard]] bool boinc_found_cpu(const OpenclDevice& cpu) const;
  [[nodiscard]] std::optional<Version> mesa_version() const;
  /// What RUSTICL_ENABLE must hold for all GPUs at once. It replaces Mesa's own default, so the
  /// GPUs that Rusticl offers already are in it too.
  [[nodiscard]] WantedItems rusticl_drivers() const;

  const Detection& detection;
  const Host& host;
  const Inspection& inspection;
  /// The cards on the bus that no OpenCL driver offers, less those that only drive a screen.
  std::vector<const Card*> unoffered;
  std::vector<BoincGpu> boinc_gpus;
};

bool is_rusticl(const DriverReport& driver);

}  // namespace hostfit::client
