// Why no driver offers a card that is on the bus. Each function here tests for one cause, and
// words it as the end of the sentence "No driver offers the card: …".
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using Cause = std::optional<Finding>;

Remedy how_to_get_driver(const Patient& patient, const Card& card) {
  const Generation generation = generation_of(card.adapter);
  if (generation.support == Support::legacy) return {generation.advice};
  return how_to_install(gpu_driver_of(vendor_of(card.adapter)), patient.survey.distributions);
}

Cause too_old(const Patient& patient, const Card& card) {
  const Generation generation = generation_of(card.adapter);
  if (generation.support >= Support::legacy) return std::nullopt;
  const bool never = generation.support == Support::never;
  return Finding{
      Code::hardware_too_old,
      patient.has_usable_gpu() ? Severity::info : Severity::error,
      never ? "it is too old for OpenCL, and no driver will help"
            : "it is too old for any current OpenCL driver",
      {fmt::format("{} GPU work needs a newer card; CPU work does not.", generation.advice)}};
}

Cause passed_through(const Patient& /*patient*/, const Card& card) {
  const std::string& holder = card.adapter.kernel_driver;
  if (!holder.starts_with("vfio") && holder != "pci-stub") return std::nullopt;
  return Finding{Code::card_passed_through,
                 Severity::info,
                 fmt::format("{} holds it for a virtual machine", holder),
                 {"Use it in that machine, or give it back to its own kernel driver."}};
}

Cause wrong_kernel_driver(const Patient& patient, const Card& card) {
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
std::vector<std::string> nodes_in_state(const Card& card, Access access) {
  std::vector<std::string> nodes;
  for (const DeviceNode& node : card.nodes) {
    if (node.access == access) nodes.push_back(fmt::format("{} ({})", node.path, node.error));
  }
  return nodes;
}

Remedy how_to_let_in(Sandbox sandbox, const Card& card) {
  if (sandbox == Sandbox::flatpak) {
    return {"Give the Flatpak its devices, with `flatpak override --device=all`."};
  }
  std::string flags;
  std::string settings;
  for (const DeviceNode& node : card.nodes) {
    flags += " --device " + node.path;
    settings += fmt::format(" DeviceAllow={} rw;", node.path);
  }
  if (sandbox != Sandbox::container) {
    return {
        fmt::format("With `systemctl edit`, give the service these settings:{} "
                    "PrivateDevices=no. Then restart it.",
                    settings)};
  }
  if (card.adapter.kernel_driver == "nvidia") {
    return {"Install NVIDIA's Container Toolkit, and start the container with --gpus all."};
  }
  return {fmt::format("Start the container with{}.", flags)};
}

Cause outside_sandbox(const Patient& patient, const Card& card) {
  const Sandbox sandbox = patient.survey.sandbox;
  std::vector<std::string> nodes = nodes_in_state(card, Access::blocked);
  if (nodes.empty() && sandbox != Sandbox::none) nodes = nodes_in_state(card, Access::absent);
  if (nodes.empty()) return std::nullopt;
  const std::string_view kind = sandbox == Sandbox::container ? "container"
                                : sandbox == Sandbox::service ? "service's sandbox"
                                                              : "sandbox";
  // A container that has some of a server's cards was meant to have no more.
  const bool meant = sandbox == Sandbox::container && patient.has_usable_gpu();
  return Finding{.code = Code::device_not_in_sandbox,
                 .severity = meant ? Severity::info : Severity::error,
                 .message = fmt::format("this {} lacks {}", kind, in_words(nodes)),
                 .remedy = how_to_let_in(sandbox, card)};
}

Cause no_permission(const Patient& patient, const Card& card) {
  const auto node = std::ranges::find(card.nodes, Access::denied_by_owner, &DeviceNode::access);
  if (node == card.nodes.end()) return std::nullopt;
  Remedy remedy{"Give the node to the group render with mode 0660, by a udev rule, and join it."};
  if (!node->group.empty() && patient.survey.sandbox == Sandbox::container) {
    remedy = {"Start the container with --group-add and the number of the node's group."};
  } else if (!node->group.empty()) {
    remedy = {fmt::format("Add the user who runs the apps (for a BOINC service, boinc) to the "
                          "group {}. Then log in again, or restart the service.",
                          node->group),
              fmt::format("sudo usermod -aG {} \"$USER\"", shell_word(node->group))};
  }
  return Finding{.code = Code::no_permission,
                 .message = "this user has no permission to open " +
                            in_words(nodes_in_state(card, Access::denied_by_owner)),
                 .remedy = remedy};
}

Cause denied_by_policy(const Patient& patient, const Card& card) {
  const std::vector<std::string> nodes = nodes_in_state(card, Access::denied_by_policy);
  if (nodes.empty()) return std::nullopt;
  const std::string& confinement = patient.survey.confinement;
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

Cause no_driver(const Patient& patient, const Card& card) {
  const Vendor vendor = vendor_of(card.adapter);
  if (!patient.drivers_for(vendor).empty()) return std::nullopt;
  const bool installed = std::ranges::any_of(patient.survey.installed, [&](const auto& one) {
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

Cause halves_differ(const Patient& patient, const Card& card) {
  const std::string& kernel = patient.survey.nvidia_kernel_version;
  const std::string& library = patient.survey.nvidia_library_version;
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

Cause driver_is_broken(const Patient& patient, const Card& card) {
  for (const DriverReport* driver : patient.drivers_for(vendor_of(card.adapter))) {
    if (driver->status == DriverStatus::ok) continue;
    return Finding{.code = Code::card_not_offered,
                   .message = fmt::format("its driver {} gave no list of devices", driver->icd),
                   .remedy = {"Deal first with what is said above of that driver."}};
  }
  return std::nullopt;
}

Cause hidden_by_variable(const Patient& patient, const Card& card) {
  const Vendor vendor = vendor_of(card.adapter);
  const auto& filters = patient.survey.device_filters;
  const auto filter = std::ranges::find(filters, vendor, &DeviceFilter::vendor);
  if (filter == filters.end()) return std::nullopt;
  return Finding{Code::hidden_by_variable,
                 patient.has_usable_gpu() ? Severity::info : Severity::error,
                 fmt::format("{} is set to {}", filter->variable, in_quotes(filter->value)),
                 {"If the card is not meant to be left out, unset the variable.",
                  "unset " + filter->variable}};
}

Cause rusticl_disabled(const Patient& patient, const Card& card) {
  const Vendor vendor = vendor_of(card.adapter);
  const auto is_rusticl = [](const DriverReport* driver) {
    return contains_any_case(driver->library, "rusticl");
  };
  if (patient.survey.rusticl_enabled ||
      std::ranges::none_of(patient.drivers_for(vendor), is_rusticl)) {
    return std::nullopt;
  }
  return Finding{.code = Code::rusticl_disabled,
                 .message =
                     "Mesa's Rusticl is registered, but offers only the GPUs that "
                     "RUSTICL_ENABLE names",
                 .remedy = {"Set that variable for the client and its apps.",
                            fmt::format("export RUSTICL_ENABLE={}",
                                        vendor == Vendor::amd ? "radeonsi" : "iris")}};
}

Cause driver_leaves_it_out(const Patient& patient, const Card& card) {
  std::vector<std::string> files;
  for (const DriverReport* driver : patient.drivers_for(vendor_of(card.adapter))) {
    files.push_back(driver->icd);
  }
  Finding finding{.code = Code::card_not_offered,
                  .message = fmt::format("it is not among the devices of {}", in_words(files)),
                  .remedy = {"Install a version of the driver that lists this PCI id, and see "
                             "`sudo dmesg` for the card's errors."}};
  const Generation generation = generation_of(card.adapter);
  if (generation.support == Support::legacy) {
    finding.remedy.advice = fmt::format(
        "{} If that is the driver in use, see `sudo dmesg` for the "
        "card's errors.",
        generation.advice);
  }
  for (const DeviceNode& node : card.nodes) {
    if (node.access == Access::granted) continue;
    finding.message += fmt::format(", and {} does not open ({})", node.path, node.error);
  }
  return finding;
}

template <class... Tests>
Cause first_cause(const Patient& patient, const Card& card, Tests... tests) {
  Cause cause;
  static_cast<void>(((cause = tests(patient, card)) || ...));
  return cause;
}

/// A card may lack both access and a driver, and the volunteer should hear of both at once.
std::vector<Cause> causes_for(const Patient& patient, const Card& card) {
  if (Cause cause = first_cause(patient, card, too_old, passed_through, wrong_kernel_driver)) {
    return {cause};
  }
  const Cause access = explain_lack_of_access(patient, card);
  const Cause driver = no_driver(patient, card);
  if (access || driver || patient.lacks_loader()) return {access, driver};
  return {first_cause(patient, card, halves_differ, driver_is_broken, hidden_by_variable,
                      rusticl_disabled, driver_leaves_it_out)};
}

}  // namespace

std::optional<Finding> explain_lack_of_access(const Patient& patient, const Card& card) {
  return first_cause(patient, card, outside_sandbox, no_permission, denied_by_policy);
}

void check_unoffered_cards(const Patient& patient, Findings& findings) {
  struct Group {
    Finding cause;
    std::vector<std::string> cards;
  };
  std::vector<Group> groups;
  for (const Card* card : patient.unoffered) {
    for (const Cause& cause : causes_for(patient, *card)) {
      if (!cause) continue;
      auto group = std::ranges::find(groups, *cause, &Group::cause);
      if (group == groups.end()) group = groups.insert(group, {*cause});
      group->cards.push_back(title_of(card->adapter));
    }
  }
  for (Group& group : groups) {
    group.cause.message =
        fmt::format("No driver offers {}: {}{}.", in_words(group.cards),
                    group.cards.size() > 1 ? "for each, " : "", group.cause.message);
    findings.push_back(std::move(group.cause));
  }
}

}  // namespace hostfit::client
