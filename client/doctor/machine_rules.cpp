#include <fmt/core.h>

#include <algorithm>

#include "doctor/diagnosis.hpp"
#include "doctor/hardware_knowledge.hpp"
#include "doctor/rules.hpp"

namespace hostfit::client {

void check_loader(const Patient& patient, Findings& findings) {
  if (!patient.lacks_loader()) return;
  const bool wanted =
      !patient.host.drivers.empty() || std::ranges::any_of(patient.unoffered, [](const Card* card) {
        return generation_of(card->adapter).support >= Support::legacy;
      });
  findings.push_back({Code::no_loader, wanted ? Severity::error : Severity::info,
                      "The OpenCL ICD loader (libOpenCL) is missing or does not load, so no "
                      "program can use OpenCL.",
                      how_to_install(Software::loader, patient.survey.distributions),
                      patient.detection.loader_error});
}

void check_cpu_limit(const Patient& patient, Findings& findings) {
  const std::optional<std::uint32_t> usable = patient.host.cpu.count;
  if (!usable || *usable >= patient.survey.machine_cpus) return;
  findings.push_back(
      {Code::cpus_limited,
       Severity::info,
       fmt::format("An affinity mask or a control group allows {} of this machine's {} CPUs, so "
                   "no app gets more threads than that.",
                   *usable, patient.survey.machine_cpus),
       {"If that is not meant, raise the limit: --cpus of a container, CPUQuota= or AllowedCPUs= "
        "of a service, or the mask given to taskset."}});
}

void pass_on_remarks(const Patient& patient, Findings& findings) {
  for (const std::string& remark : patient.host.remarks) {
    if (remark.starts_with("CUDA: ")) continue;  // `check_cuda` says more.
    findings.push_back({Code::detection_remark,
                        Severity::info,
                        remark + '.',
                        {"A newer version of the driver may mend it."}});
  }
}

void check_for_any_device(const Patient& patient, Findings& findings) {
  if (patient.has_usable_device() || std::ranges::any_of(findings, is_problem)) return;
  Remedy remedy = how_to_install(Software::cpu_driver, patient.survey.distributions);
  if (patient.survey.sandbox == Sandbox::wsl) {
    remedy.advice.insert(0, "WSL hides the PCI bus; for GPU work, run the client on Windows. ");
  }
  findings.push_back(
      {Code::no_opencl, Severity::info,
       fmt::format("No OpenCL driver offers a device here{}. Apps for the CPU alone still run.",
                   patient.survey.board_gpus.empty() ? ", and no GPU is in sight" : ""),
       remedy});
}

}  // namespace hostfit::client
