// Why no driver offers the GPU that is built into an ARM board's chip. Few projects have apps for
// one, so it is a problem only where the volunteer has set up a driver that ought to offer it.
#include <fmt/core.h>

#include <algorithm>

#include "doctor/packages.hpp"
#include "doctor/rules.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// A board has one such GPU, and its drivers give it no PCI address.
bool is_offered(const Host& host) {
  return std::ranges::any_of(
      host.gpus, [](const Gpu& gpu) { return !gpu.opencl.empty() && !gpu.pci_address; });
}

const DriverReport* driver_for(const Patient& patient, const BoardGpu& gpu) {
  const auto is_for_it = [&](const DriverReport& driver) {
    return gpu.opencl == BoardOpencl::rusticl ? is_rusticl(driver)
                                              : contains_any_case(driver.icd, gpu.family) ||
                                                    contains_any_case(driver.library, gpu.family);
  };
  const auto found = std::ranges::find_if(patient.host.drivers, is_for_it);
  return found != patient.host.drivers.end() ? &*found : nullptr;
}

Finding explain_missing_driver(const Patient& patient, const BoardGpu& gpu) {
  Remedy remedy{
      "For GPU work, install the board maker's OpenCL library for this GPU, and name it in an .icd "
      "file in /etc/OpenCL/vendors."};
  if (gpu.opencl == BoardOpencl::rusticl) {
    remedy = how_to_install(Software::mesa_driver, patient.inspection.distribution);
    remedy.advice += fmt::format(" Then set RUSTICL_ENABLE={}.", gpu.mesa_driver);
  }
  return {Code::no_driver, Severity::info, "no OpenCL driver for it is installed", remedy};
}

Finding explain_idle_driver(const Patient& patient, const BoardGpu& gpu,
                            const DriverReport& driver) {
  if (std::optional<Finding> barred = explain_lack_of_access(patient, gpu.card)) return *barred;
  if (driver.status != DriverStatus::ok) {
    return {.code = Code::card_not_offered,
            .message = fmt::format("its driver {} gave no list of devices", driver.icd),
            .remedy = {"Deal first with what is said above of that driver."}};
  }
  const bool needs_rusticl = gpu.opencl == BoardOpencl::rusticl;
  if (needs_rusticl && !patient.rusticl_drivers().are_in(patient.inspection.variables)) {
    return explain_disabled_rusticl(patient);
  }
  return {
      .code = Code::card_not_offered,
      .message = fmt::format("it is not among the devices of {}", driver.icd),
      .remedy = {needs_rusticl ? "This GPU needs a newer Mesa, or is too old for it."
                               : "Install the release of that library that was made for this GPU "
                                 "and this kernel."}};
}

Finding cause_for(const Patient& patient, const BoardGpu& gpu) {
  if (gpu.opencl == BoardOpencl::none) {
    return {Code::hardware_too_old,
            Severity::info,
            "it is too old for any current OpenCL driver",
            {"Nothing needs doing: CPU work does not need it."}};
  }
  if (gpu.opencl == BoardOpencl::cuda_instead) {
    return {Code::no_driver,
            Severity::info,
            "NVIDIA makes no OpenCL driver for it",
            {"Only CUDA apps can use it. They need the CUDA driver of NVIDIA's JetPack."}};
  }
  const DriverReport* driver = driver_for(patient, gpu);
  return driver != nullptr ? explain_idle_driver(patient, gpu, *driver)
                           : explain_missing_driver(patient, gpu);
}

}  // namespace

void check_board_gpus(const Patient& patient, Findings& findings) {
  if (is_offered(patient.host)) return;
  for (const BoardGpu& gpu : patient.inspection.board_gpus) {
    Finding finding = cause_for(patient, gpu);
    finding.message = fmt::format("No driver offers this board's {} GPU (kernel driver {}): {}.",
                                  gpu.family, gpu.card.adapter.kernel_driver, finding.message);
    findings.push_back(std::move(finding));
  }
}

}  // namespace hostfit::client
