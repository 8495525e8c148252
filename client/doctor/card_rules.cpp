// Why no driver offers a card that is on the bus. Each function here tests for one cause, and
// words it as the end of the sentence "No driver offers the card: …".
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/packages.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using CardCause = std::optional<Finding>;

Remedy how_to_get_driver(const Patient& patient, const Card& card) {
  const CardGeneration generation = generation_of(card.adapter);
  if (generation.support == Support::legacy) return {generation.advice};
  // A second copy of NVIDIA's driver, from another source, would break the one that runs.
  if (card.adapter.kernel_driver == "nvidia") {
    return {
        "Install the OpenCL part of NVIDIA's driver, from the same source and in the same "
        "version as the kernel module that runs. It is nvidia-opencl-icd in Debian, "
        "libnvidia-compute-N in Ubuntu (N is the version's first number) and opencl-nvidia in "
        "Arch."};
  }
  if (is_gcn_before_vega(card.adapter)) {
    Remedy remedy = how_to_install(Software::mesa_driver, patient.inspection.distribution);
    remedy.advice += " Current releases of AMD's ROCm leave this card out.";
    return remedy;
  }
  return how_to_install(gpu_driver_of(vendor_of(card.adapter)), patient.inspection.distribution);
}

CardCause too_old(const Patient& patient, const Card& card) {
  const CardGeneration generation = generation_of(card.adapter);
  if (generation.support >= Support::legacy) return std::nullopt;
  const bool never = generation.support == Support::never;
  return Finding{
      Code::hardware_too_old,
      patient.has_usable_gpu() ? Severity::info : Severity::error,
      never ? "it is too old for OpenCL, and no driver will help"
            : "it is too old for any current OpenCL driver",
      {fmt::format("{} GPU work needs a newer card; CPU work does not.", generation.advice)}};
}

CardCause passed_through(const Patient& /*patient*/, const Card& card) {
  const std::string& holder = card.adapter.kernel_driver;
  if (!holder.starts_with("vfio") && holder != "pci-stub") return std::nullopt;
  return Finding{Code::card_passed_through,
                 Severity::info,
                 fmt::format("{} holds it for a virtual machine", holder),
                 {"Use it in that machine, or give it back to its own kernel driver."}};
}

CardCause wrong_kernel_driver(const Patient& patient, const Card& card) {
  const std::string& holder = card.adapter.kernel_driver;
  if (!holder.empty() && holder != "nouveau") return std::nullopt;
  Finding finding{.code = Code::no_kernel_driver,
                  .message = holder.empty() ? "no kernel driver has taken it"
                                            : "it runs on the nouveau kernel driver, with which "
                                              "NVIDIA's OpenCL driver cannot work",
                  .remedy = {"See `sudo dmesg` for the reason. The card may need firmware, a newer "
                             "kernel, or a boot without nomodeset."}};
  if (vendor_of(card.adapter) == Vendor::nvidia) {
    finding.remedy = how_to_get_driver(patient, card);
    finding.remedy.advice += " Then restart. Under Secure Boot, its kernel module must be signed.";
  }
  return finding;
}

/// "/dev/kfd (EACCES)" for each node that is in that state.
std::vector<std::string> nodes_in_state(const Card& card, NodeAccess access) {
  std::vector<std::string> nodes;
  for (const DeviceNode& node : card.nodes) {
    if (node.access == access) nodes.push_back(fmt::format("{} ({})", node.path, node.error));
  }
  return nodes;
}

Remedy how_to_let_in(const Inspection& inspection, const Card& card) {
  if (inspection.sandbox == Sandbox::flatpak) {
    return {"Give the Flatpak its devices, with `flatpak override --device=all`."};
  }
  std::string flags;
  std::vector<std::string> settings{"PrivateDevices=no"};
  for (const DeviceNode& node : card.nodes) {
    flags += " --device " + node.path;
    // Where there is no list of devices yet, a first entry would shut out all the others.
    if (node.access == NodeAccess::blocked) settings.push_back("DeviceAllow=" + node.path + " rw");
  }
  if (inspection.boinc.is_our_parent && !inspection.boinc.runner.unit.empty()) {
    return how_to_change_service(inspection, "Let BOINC's service reach the card.", settings);
  }
  if (inspection.sandbox != Sandbox::container) {
    return {fmt::format("With `systemctl edit`, give the service {}. Then restart it.",
                        in_words(settings))};
  }
  if (card.adapter.kernel_driver == "nvidia") {
    return {"Install NVIDIA's Container Toolkit, and start the container with --gpus all."};
  }
  return {fmt::format("Start the container with{}.", flags)};
}

CardCause outside_sandbox(const Patient& patient, const Card& card) {
  const Sandbox sandbox = patient.inspection.sandbox;
  std::vector<std::string> nodes = nodes_in_state(card, NodeAccess::blocked);
  if (nodes.empty() && sandbox != Sandbox::none) nodes = nodes_in_state(card, NodeAccess::absent);
  if (nodes.empty()) return std::nullopt;
  const std::string_view kind = sandbox == Sandbox::container ? "container"
                                : sandbox == Sandbox::service ? "service's sandbox"
                                                              : "sandbox";
  // A container that has some of a server's cards was meant to have no more.
  const bool meant = sandbox == Sandbox::container && patient.has_usable_gpu();
  return Finding{.code = Code::device_not_in_sandbox,
                 .severity = meant ? Severity::info : Severity::error,
                 .message = fmt::format("this {} lacks {}", kind, in_words(nodes)),
                 .remedy = how_to_let_in(patient.inspection, card)};
}

CardCause no_permission(const Patient& patient, const Card& card) {
  const auto node = std::ranges::find(card.nodes, NodeAccess::denied_by_owner, &DeviceNode::access);
  if (node == card.nodes.end()) return std::nullopt;
  const Inspection& inspection = patient.inspection;
  std::vector<std::string> groups;
  for (const DeviceNode& each : card.nodes) add_once(groups, each.group);
  Finding finding{
      .code = Code::no_permission,
      .message = "this user has no permission to open " +
                 in_words(nodes_in_state(card, NodeAccess::denied_by_owner)),
      .remedy = {"Give the node to the group render with mode 0660, by a udev rule, and join it."}};
  const std::vector<std::string> closed = nodes_closed_to_boinc(inspection, card.nodes);
  if (!node->group.empty() && inspection.sandbox == Sandbox::container) {
    finding.remedy = {"Start the container with --group-add and the number of the node's group."};
  } else if (!closed.empty()) {
    if (!inspection.boinc.is_us()) finding.message += ", and neither has BOINC's";
    finding.remedy = how_to_admit_boinc(inspection, closed);
  } else if (!node->group.empty()) {
    finding.remedy = {
        fmt::format("{}Join the group {}, and log in again.",
                    inspection.boinc.runner.identity.empty() ? "" : "BOINC's client may open it. ",
                    in_words(groups)),
        fmt::format("sudo usermod -aG {} \"$USER\"",
                    shell_word(fmt::to_string(fmt::join(groups, ","))))};
  }
  return finding;
}

CardCause denied_by_policy(const Patient& patient, const Card& card) {
  const std::vector<std::string> nodes = nodes_in_state(card, NodeAccess::denied_by_policy);
  if (nodes.empty()) return std::nullopt;
  const std::string& confinement = patient.inspection.confinement;
  Finding finding{
      .code = Code::denied_by_policy,
      .message = fmt::format(
          "{} is denied permission to open {}",
          confinement.empty() ? "by a security policy, this program" : "the " + confinement,
          in_words(nodes)),
      .remedy = {"Let that policy read and write those nodes. The audit log shows the denial."}};
  if (confinement.starts_with("SELinux")) {
    finding.remedy.command = "sudo ausearch -m avc -ts recent | audit2allow";
  }
  return finding;
}

CardCause no_driver(const Patient& patient, const Card& card) {
  const Vendor vendor = vendor_of(card.adapter);
  if (!patient.drivers_for(vendor).empty()) return std::nullopt;
  const bool installed = std::ranges::any_of(patient.inspection.installed, [&](const auto& one) {
    return is_gpu_driver_for(one.path, vendor);
  });
  if (installed) {
    return Finding{.code = Code::card_not_offered,
                   .message = "its driver is installed, but not registered",
                   .remedy = {"Register the driver as shown above."}};
  }
  return Finding{.code = Code::no_driver,
                 .message = "no OpenCL driver for it is installed",
                 .remedy = how_to_get_driver(patient, card)};
}

CardCause halves_differ(const Patient& patient, const Card& card) {
  const std::string& kernel = patient.inspection.nvidia_kernel_version;
  const std::string& library = patient.inspection.nvidia_library_version;
  if (card.adapter.kernel_driver != "nvidia" || kernel.empty() || library.empty() ||
      kernel == library) {
    return std::nullopt;
  }
  return Finding{.code = Code::driver_mismatch,
                 .message = fmt::format("NVIDIA's kernel module is {}, but its libraries are {}",
                                        kernel, library),
                 .remedy = {"Restart the machine, which an update of the driver needs. If they "
                            "still differ, reinstall the driver."}};
}

CardCause driver_is_broken(const Patient& patient, const Card& card) {
  for (const DriverReport* driver : patient.drivers_for(vendor_of(card.adapter))) {
    if (driver->status == DriverStatus::ok ||
        patient.has_cause(driver->icd, CauseKind::opens_no_device)) {
      continue;
    }
    return Finding{.code = Code::card_not_offered,
                   .message = fmt::format("its driver {} gave no list of devices", driver->icd),
                   .remedy = {"Deal first with what is said above of that driver."}};
  }
  return std::nullopt;
}

CardCause hidden_by_variable(const Patient& patient, const Card& card) {
  const Variables& variables = patient.inspection.variables;
  const DriverVariable* filter = filter_for(variables, vendor_of(card.adapter));
  if (filter == nullptr) return std::nullopt;
  return Finding{
      Code::hidden_by_variable, patient.has_usable_gpu() ? Severity::info : Severity::error,
      fmt::format("{} is set to {}", filter->name, in_quotes(value_in(variables, filter->name))),
      how_to_unset_here(patient.inspection, filter->name)};
}

CardCause mesa_too_old(const Patient& patient, const Card& card) {
  const Vendor vendor = vendor_of(card.adapter);
  const std::optional<MesaDriver> needed = rusticl_driver_for(card.adapter);
  const std::optional<Version> mesa = patient.mesa_version();
  const auto is_mesas = [](const DriverReport* driver) {
    return is_rusticl(*driver) || contains_any_case(file_name(driver->library), "mesa");
  };
  if (!needed || !mesa || *mesa >= needed->first_release ||
      std::ranges::none_of(patient.drivers_for(vendor), is_mesas)) {
    return std::nullopt;
  }
  return Finding{
      .code = Code::card_not_offered,
      .message = fmt::format("Mesa {} is too old for it, since Rusticl has its driver, "
                             "{}, only from Mesa {} on",
                             to_string(*mesa), needed->name, to_string(needed->first_release)),
      .remedy = how_to_get_driver(patient, card)};
}

CardCause rusticl_disabled(const Patient& patient, const Card& card) {
  const std::optional<MesaDriver> needed = rusticl_driver_for(card.adapter);
  const auto is_it = [](const DriverReport* driver) { return is_rusticl(*driver); };
  if (!needed || std::ranges::none_of(patient.drivers_for(vendor_of(card.adapter)), is_it)) {
    return std::nullopt;
  }
  const WantedItems own{rusticl_variable, ',', {std::string(needed->name)}};
  if (own.are_in(patient.inspection.variables)) return std::nullopt;
  return explain_disabled_rusticl(patient);
}

CardCause driver_leaves_it_out(const Patient& patient, const Card& card) {
  std::vector<std::string> files;
  std::vector<std::string> complaints;
  for (const DriverReport* driver : patient.drivers_for(vendor_of(card.adapter))) {
    files.push_back(driver->icd);
    add_once(complaints, patient.complaint_of(driver->icd));
  }
  Finding finding{.code = Code::card_not_offered,
                  .message = fmt::format("it is not among the devices of {}", in_words(files)),
                  .remedy = {"Install a version of the driver that lists this PCI id, and see "
                             "`sudo dmesg` for the card's errors."},
                  .detail = fmt::to_string(fmt::join(complaints, "\n"))};
  const CardGeneration generation = generation_of(card.adapter);
  if (generation.support == Support::legacy) {
    finding.remedy.advice = fmt::format(
        "{} If that is the driver in use, see `sudo dmesg` for the "
        "card's errors.",
        generation.advice);
  }
  const auto is_it = [](const DriverReport* driver) { return is_rusticl(*driver); };
  if (is_gcn_before_vega(card.adapter) &&
      std::ranges::none_of(patient.drivers_for(Vendor::amd), is_it)) {
    finding.remedy = how_to_get_driver(patient, card);
  }
  for (const DeviceNode& node : card.nodes) {
    if (node.access == NodeAccess::granted) continue;
    finding.message += fmt::format(", and {} does not open ({})", node.path, node.error);
  }
  return finding;
}

template <class... Tests>
CardCause first_cause(const Patient& patient, const Card& card, Tests... tests) {
  CardCause cause;
  static_cast<void>(((cause = tests(patient, card)) || ...));
  return cause;
}

/// A card may lack both access and a driver, and the volunteer should hear of both at once.
std::vector<CardCause> causes_for(const Patient& patient, const Card& card) {
  if (CardCause cause = first_cause(patient, card, too_old, passed_through, wrong_kernel_driver)) {
    return {cause};
  }
  const CardCause access = explain_lack_of_access(patient, card);
  const CardCause driver = no_driver(patient, card);
  if (access || driver || patient.lacks_loader()) return {access, driver};
  return {first_cause(patient, card, halves_differ, driver_is_broken, hidden_by_variable,
                      mesa_too_old, rusticl_disabled, driver_leaves_it_out)};
}

/// Whether the cause lies in who runs this program and how, so that BOINC may be free of it.
bool depends_on_who_asks(Code code) {
  return code == Code::no_permission || code == Code::denied_by_policy ||
         code == Code::device_not_in_sandbox || code == Code::hidden_by_variable ||
         code == Code::rusticl_disabled;
}

}  // namespace

std::optional<Finding> explain_lack_of_access(const Patient& patient, const Card& card) {
  return first_cause(patient, card, outside_sandbox, no_permission, denied_by_policy);
}

Finding explain_disabled_rusticl(const Patient& patient) {
  return {
      .code = Code::rusticl_disabled,
      .message = "Mesa's Rusticl is registered, but offers only the GPUs that RUSTICL_ENABLE names",
      .remedy = how_to_add(patient.inspection, patient.rusticl_drivers())};
}

void check_cuda_only_cards(const Patient& patient, Findings& findings) {
  const auto is_nvidias = [](const Card* card) {
    return vendor_of(card->adapter) == Vendor::nvidia;
  };
  // For a card on the bus, the cause has been named.
  if (std::ranges::any_of(patient.unoffered, is_nvidias)) return;
  const Remedy remedy{
      patient.inspection.sandbox == Sandbox::wsl
          ? "NVIDIA has no OpenCL driver for WSL. For OpenCL work, run the client on Windows "
            "itself."
          : "For OpenCL work too, install and register the OpenCL part of NVIDIA's driver, where "
            "NVIDIA makes one. Install it from the same source as the rest of that driver."};
  for (const Gpu& gpu : patient.host.gpus) {
    if (!gpu.cuda || !gpu.opencl.empty()) continue;
    findings.push_back({Code::cuda_only, Severity::info,
                        fmt::format("{} has CUDA alone: CUDA apps can use it, but no OpenCL driver "
                                    "offers it.",
                                    gpu.name),
                        remedy});
  }
}

void check_unoffered_cards(const Patient& patient, Findings& findings) {
  std::vector<Ailment> ailments;
  for (const Card* card : patient.unoffered) {
    const bool boinc_has_it = !patient.inspection.boinc.is_our_parent &&
                              patient.boinc_found_all(vendor_of(card->adapter));
    for (CardCause& cause : causes_for(patient, *card)) {
      if (!cause) continue;
      if (boinc_has_it && depends_on_who_asks(cause->code)) {
        cause->severity = Severity::info;
        cause->message += ". BOINC did find it when it last started";
        if (cause->code == Code::rusticl_disabled) {
          cause->remedy = how_to_add_in_shell(patient.inspection, patient.rusticl_drivers());
        }
      }
      ailments.push_back({*cause, title_of(card->adapter), resource_of(card->adapter)});
    }
  }
  add_by_cause("No driver offers", ailments, findings);
}

}  // namespace hostfit::client
