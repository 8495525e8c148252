#include <fmt/core.h>

#include <algorithm>

#include "doctor/diagnosis.hpp"
#include "doctor/hardware_knowledge.hpp"
#include "doctor/packages.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "support/text.hpp"
#include "system/linux/platforms.hpp"

namespace hostfit::client {

void check_probe(const Patient& patient, Findings& findings) {
  if (patient.detection.probe_error.empty()) return;
  findings.push_back(
      {.code = Code::probe_failed,
       .message = fmt::format("The drivers could not be asked, because {}. That says nothing about "
                              "the drivers themselves.",
                              patient.detection.probe_error),
       .remedy = {"Install hostfit again, with hostfit-probe beside it, in a folder from which "
                  "programs may run. A disk mounted noexec, a virus scanner or a limit on "
                  "processes can each stop it."}});
}

void check_dynamic_linker(const Patient& patient, Findings& findings) {
  const std::string& linker = patient.inspection.missing_dynamic_linker;
  if (linker.empty()) return;
  const bool is_nixos = std::ranges::count(patient.inspection.distribution.ids, "nixos") > 0;
  findings.push_back(
      {.code = Code::no_dynamic_linker,
       .message = fmt::format("Ordinary Linux programs start through {}, which is missing or does "
                              "not work here. Only statically linked apps will run.",
                              linker),
       .remedy = {is_nixos ? "Set programs.nix-ld.enable, or run BOINC as services.boinc, which "
                             "gives its apps the usual folders."
                           : "Install the GNU C library or a layer that stands in for it, such as "
                             "Alpine's gcompat, or run the client in a container that has it."}});
}

void check_container_engines(const Patient& patient, Findings& findings) {
  for (const auto& [engine, version, fault] : patient.inspection.container_engines) {
    if (fault == EngineFault::none) continue;
    const bool lacks_ids = fault == EngineFault::no_user_ids;
    findings.push_back(
        {Code::containers_unusable, Severity::info,
         fmt::format("{} {} is installed, but {}, so projects are not told of it.",
                     to_string(engine), version,
                     lacks_ids ? "this user has no range of user ids for containers"
                               : "does not work for this user"),
         lacks_ids ? Remedy{"Give the user who runs the apps a free range of 65536 ids in "
                            "/etc/subuid and /etc/subgid, and run `podman system migrate` as "
                            "that user."}
                   : Remedy{"Ask it for the reason.", fmt::format("{} info", to_string(engine))}});
  }
}

void check_loader(const Patient& patient, Findings& findings) {
  if (!patient.lacks_loader()) return;
  const bool wanted =
      !patient.host.drivers.empty() || std::ranges::any_of(patient.unoffered, [](const Card* card) {
        return generation_of(card->adapter).support >= Support::legacy;
      });
  Remedy remedy = how_to_install(Software::loader, patient.inspection.distribution);
  // No package helps while another file is found in the loader's place.
  const std::string& error = patient.detection.loader_error;
  if (contains(error, "libOpenCL.so.1") && !contains(error, "libOpenCL.so.1: cannot open")) {
    remedy = {
        "The libOpenCL.so.1 that programs find is damaged, or is no loader. Look for it in the "
        "folders of LD_LIBRARY_PATH, and with `ldconfig -p`. Remove a copy or link that was made "
        "by hand, or else reinstall the package that holds it."};
  }
  findings.push_back({Code::no_loader, wanted ? Severity::error : Severity::info,
                      "The OpenCL ICD loader (libOpenCL) is missing or does not load, so no "
                      "program can use OpenCL.",
                      remedy, error});
  for (const Card* card : patient.unoffered) {
    add_once(findings.back().resources, resource_of(card->adapter));
  }
}

void check_cpu_limit(const Patient& patient, Findings& findings) {
  const std::optional<std::uint32_t> usable = patient.host.cpu.count;
  if (!usable || *usable >= patient.inspection.machine_cpus) return;
  findings.push_back(
      {Code::cpus_limited,
       Severity::info,
       fmt::format("An affinity mask or a control group allows {} of this machine's {} CPUs, so "
                   "no app gets more threads than that.",
                   *usable, patient.inspection.machine_cpus),
       {"If that is not meant, raise the limit: --cpus of a container, CPUQuota= or AllowedCPUs= "
        "of a service, or the mask given to taskset."}});
}

void pass_on_remarks(const Patient& patient, Findings& findings) {
  const std::string& probe_error = patient.detection.probe_error;
  for (const std::string& remark : patient.host.remarks) {
    // Other rules say more of these.
    if (remark.starts_with("CUDA: ") || remark == unproven_platform_remark ||
        (!probe_error.empty() && remark.ends_with(probe_error))) {
      continue;
    }
    findings.push_back({Code::detection_remark,
                        Severity::info,
                        remark + '.',
                        {"A newer version of the driver may mend it."}});
  }
}

void check_for_any_device(const Patient& patient, Findings& findings) {
  if (patient.has_usable_device() || std::ranges::any_of(findings, is_problem)) return;
  // A card with CUDA alone has a finding of its own.
  if (!patient.host.gpus.empty()) return;
  const bool has_gpu = !patient.inspection.board_gpus.empty() || !patient.unoffered.empty();
  Remedy remedy = how_to_install(Software::cpu_driver, patient.inspection.distribution);
  if (patient.inspection.sandbox == Sandbox::wsl) {
    remedy.advice.insert(0, "WSL hides the PCI bus; for GPU work, run the client on Windows. ");
  }
  findings.push_back(
      {Code::no_opencl, Severity::info,
       fmt::format("No OpenCL driver offers a device here{}. Apps for the CPU alone still run.",
                   has_gpu ? "" : ", and no GPU is in sight"),
       remedy});
}

}  // namespace hostfit::client
