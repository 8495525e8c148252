// Why BOINC's client does not find a device. It runs as another user, with other variables and in a
// sandbox, so a device that works here may be out of its reach. Each function here tests for one
// cause, and words it as the end of the sentence "BOINC cannot use the device: …".
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using Obstacle = std::optional<Finding>;

/// A device that BOINC has not been seen to find.
struct SoughtDevice {
  std::string title;
  std::string resource;
  Vendor vendor = Vendor::other;
  std::vector<DeviceNode> nodes;
  const DriverReport* driver = nullptr;  ///< The OpenCL driver that offers it here.
  bool lacks_cuda = false;
  /// It works here, and BOINC looked and did not find it. Otherwise only sure causes are named.
  bool is_missed = false;
};

std::string setting_of(const BoincRunner& runner, std::string_view key) {
  const auto found = runner.settings.find(key);
  return found != runner.settings.end() ? to_lower(found->second) : "";
}

bool is_switched_on(const BoincRunner& runner, std::string_view key) {
  const std::string value = setting_of(runner, key);
  return !value.empty() && contains_word("1 y yes t true on tmpfs disconnected", value);
}

std::vector<std::string> list_setting(const BoincRunner& runner, std::string_view key) {
  std::vector<std::string> values;
  for (auto [entry, end] = runner.settings.equal_range(key); entry != end; ++entry) {
    values.push_back(entry->second);
  }
  return values;
}

Obstacle node_is_closed(const Patient& patient, const SoughtDevice& device) {
  const std::vector<std::string> closed = nodes_closed_to_boinc(patient.inspection, device.nodes);
  if (closed.empty()) return std::nullopt;
  return Finding{.code = Code::no_permission,
                 .message = fmt::format("{} has no permission to open {}",
                                        boinc_user_title(patient.inspection), in_words(closed)),
                 .remedy = how_to_admit_boinc(patient.inspection, closed)};
}

/// An entry names a node, or all nodes of one kernel driver, as "char-drm rw" does.
bool entry_allows(std::string_view entry, const std::string& node) {
  const std::vector<std::string_view> words = split_words(entry);
  if (words.empty() || (words.size() > 1 && !contains(words[1], "w"))) return false;
  const std::string_view kind = words[0];
  if (!kind.starts_with("char-")) return kind == node;
  const std::string_view driver = split(split(kind.substr(5), '*').front(), '-').front();
  return driver == "drm" ? lies_in(node, "/dev/dri") : file_name(node).starts_with(driver);
}

Obstacle node_is_outside_sandbox(const Patient& patient, const SoughtDevice& device) {
  const BoincRunner& runner = patient.inspection.boinc.runner;
  if (device.nodes.empty()) return std::nullopt;
  std::vector<std::string> causes;
  std::vector<std::string> settings;
  if (is_switched_on(runner, "PrivateDevices")) {
    causes.emplace_back("PrivateDevices=yes");
    settings.emplace_back("PrivateDevices=no");
  }
  const std::vector<std::string> allowed = list_setting(runner, "DeviceAllow");
  const std::string policy = setting_of(runner, "DevicePolicy");
  const bool has_list = !allowed.empty() || policy == "closed" || policy == "strict";
  for (const DeviceNode& node : device.nodes) {
    const auto allows = [&](const std::string& entry) { return entry_allows(entry, node.path); };
    // Where there is no list yet, a first entry would shut out every other device.
    if (!has_list || std::ranges::any_of(allowed, allows)) continue;
    add_once(causes, "a list of allowed devices that leaves it out");
    add_once(settings, "DeviceAllow=" + node.path + " rw");
  }
  // In some releases of systemd, this setting starts such a list.
  if (device.is_missed && !has_list && is_switched_on(runner, "ProtectClock")) {
    causes.emplace_back("ProtectClock=yes");
    settings.emplace_back("ProtectClock=no");
  }
  if (causes.empty()) return std::nullopt;
  return Finding{.code = Code::device_not_in_sandbox,
                 .message = fmt::format("the service {} has {}", runner.unit, in_words(causes)),
                 .remedy = how_to_change_service(patient.inspection,
                                                 "Let BOINC's service reach the card.", settings)};
}

Obstacle variable_leaves_it_out(const Patient& patient, const SoughtDevice& device) {
  const Variables variables = patient.inspection.boinc.runner.variables.value_or(Variables());
  const DriverVariable* filter = filter_for(variables, device.vendor);
  if (filter == nullptr || !device.is_missed) return std::nullopt;
  return Finding{.code = Code::hidden_by_variable,
                 .message = fmt::format("its client runs with {} set to {}", filter->name,
                                        in_quotes(value_in(variables, filter->name))),
                 .remedy = how_to_unset_for_boinc(patient.inspection, filter->name)};
}

bool is_in_a_home(std::string_view path) {
  return lies_in(path, "/home") || lies_in(path, "/root") || lies_in(path, "/run/user");
}

/// The setting of the service that hides that file, if one does.
std::string setting_that_hides(const BoincRunner& runner, const std::string& path) {
  if (is_switched_on(runner, "ProtectHome") && is_in_a_home(path)) return "ProtectHome";
  if (is_switched_on(runner, "PrivateTmp") &&
      (lies_in(path, "/tmp") || lies_in(path, "/var/tmp"))) {
    return "PrivateTmp";
  }
  const auto holds_it = [&](const std::string& folder) { return lies_in(path, folder); };
  const bool is_listed = std::ranges::any_of(list_setting(runner, "InaccessiblePaths"), holds_it);
  return is_listed ? "InaccessiblePaths" : "";
}

Obstacle file_is_out_of_reach(const Inspection& inspection, const std::string& path) {
  const BoincRunner& runner = inspection.boinc.runner;
  // Opening a home folder to every project's apps would be a poor trade for a driver.
  const Remedy move = then_restart_boinc(
      inspection,
      {"Install the driver in a system folder such as /opt, and register it from there."});
  if (const std::string setting = setting_that_hides(runner, path); !setting.empty()) {
    return Finding{.code = Code::device_not_in_sandbox,
                   .message = fmt::format("the setting {} of the service {} hides {}", setting,
                                          runner.unit, path),
                   .remedy = move};
  }
  const auto barrier = runner.barriers.find(path);
  if (barrier == runner.barriers.end()) return std::nullopt;
  const std::string& closed = barrier->second.path;
  Finding finding{.code = Code::no_permission,
                  .message = fmt::format("{} may not read {}", boinc_user_title(inspection), path),
                  .remedy = move};
  if (closed == path && !is_in_a_home(path)) {
    finding.remedy = then_restart_boinc(
        inspection, {"Let every user read that file.", "sudo chmod a+r " + shell_word(path)});
  } else if (closed != path) {
    finding.message += fmt::format(", since the folder {} is closed to it", closed);
  }
  return finding;
}

Obstacle driver_is_out_of_reach(const Patient& patient, const SoughtDevice& device) {
  if (device.driver == nullptr || !device.is_missed) return std::nullopt;
  const Inspection& inspection = patient.inspection;
  const DriverReport& driver = *device.driver;
  if (Obstacle hidden = file_is_out_of_reach(inspection, driver.library)) return hidden;
  const IcdPlace place = icd_place_of(inspection.boinc.runner.variables.value_or(Variables()));
  if (place.folder == driver.icd || lies_in(driver.icd, place.folder)) {
    return file_is_out_of_reach(inspection, driver.icd);
  }
  // Without its variables, a client may have been started just as this program was.
  if (inspection.os == Os::windows || !inspection.boinc.runner.variables) return std::nullopt;
  const System& system = *patient.detection.system;
  for (const IcdFile& file : icd_files_in(system, place.folder)) {
    if (file_name(file.library) == file_name(driver.library)) {
      return file_is_out_of_reach(inspection, file.path);
    }
  }
  Finding finding{
      .code = place.variable.empty() ? Code::driver_unregistered : Code::hidden_by_variable,
      .message = fmt::format(
          "its client looks for drivers in {}{}, where {} is not registered", place.folder,
          place.variable.empty() ? "" : ", as its " + place.variable + " says", driver.library)};
  finding.remedy =
      place.is_one_driver()
          ? how_to_unset_for_boinc(inspection, place.variable)
          : then_restart_boinc(
                inspection,
                {"Register the driver there too.",
                 command_to_register(system, place.folder, driver.library, file_name(driver.icd))});
  return finding;
}

Obstacle rusticl_is_off(const Patient& patient, const SoughtDevice& device) {
  const Inspection& inspection = patient.inspection;
  const std::optional<Variables>& variables = inspection.boinc.runner.variables;
  if (device.driver == nullptr || !is_rusticl(*device.driver) ||
      (!variables && !device.is_missed)) {
    return std::nullopt;
  }
  // Some distributions switch a driver on for everybody.
  const std::string here = value_in(inspection.variables, rusticl_variable);
  if (here.empty() && !variables.value_or(Variables()).contains(rusticl_variable)) return {};
  WantedItems wanted = patient.rusticl_drivers();
  if (wanted.items.empty()) {
    for (const std::string_view item : split(here, ',')) add_once(wanted.items, item);
  }
  if (wanted.are_in(variables.value_or(Variables()))) return std::nullopt;
  return Finding{.code = Code::rusticl_disabled,
                 .message =
                     "Mesa's Rusticl offers only the GPUs that RUSTICL_ENABLE names, and "
                     "what a shell sets does not reach BOINC's client",
                 .remedy = how_to_add(inspection, wanted)};
}

/// The folders of this shell's LD_LIBRARY_PATH in which that driver may have been found.
WantedItems library_folders_for(const Inspection& inspection, const DriverReport& driver) {
  WantedItems wanted{"LD_LIBRARY_PATH", ':'};
  std::string path = driver.library;
  for (const InstalledDriver& installed : inspection.installed) {
    if (path.starts_with(installed.stem)) path = installed.path;
  }
  const std::string folders = value_in(inspection.variables, wanted.variable);
  for (const std::string_view folder : split(folders, ':')) {
    if (lies_in(path, folder)) add_once(wanted.items, folder);
  }
  return wanted;
}

Obstacle variable_is_missing(const Patient& patient, const SoughtDevice& device) {
  const Inspection& inspection = patient.inspection;
  if (device.driver == nullptr || !device.is_missed || inspection.boinc.is_our_parent) return {};
  const Variables of_boinc = inspection.boinc.runner.variables.value_or(Variables());
  const auto lacking = [&](std::string_view name, Remedy remedy) {
    return Finding{.code = Code::boinc_misses_device,
                   .message = fmt::format("it works here with {} set, and what a shell sets does "
                                          "not reach BOINC's client",
                                          name),
                   .remedy = std::move(remedy)};
  };
  for (const DriverVariable& row : driver_variables) {
    if (row.effect == VariableEffect::adds_cards && row.vendor == device.vendor &&
        inspection.variables.contains(row.name) && !of_boinc.contains(row.name)) {
      return lacking(row.name, how_to_set_for_boinc(inspection, row.name,
                                                    value_in(inspection.variables, row.name)));
    }
  }
  WantedItems preloaded{"LD_PRELOAD", ':'};
  const std::string libraries = value_in(inspection.variables, preloaded.variable);
  for (const std::string_view library : split(libraries, ':')) {
    if (file_name(library).starts_with("libstdc++")) add_once(preloaded.items, library);
  }
  for (const WantedItems& wanted : {preloaded, library_folders_for(inspection, *device.driver)}) {
    if (!wanted.are_in(of_boinc)) return lacking(wanted.variable, how_to_add(inspection, wanted));
  }
  return std::nullopt;
}

Obstacle cuda_lacks_its_name(const Patient& patient, const SoughtDevice& device) {
  const Inspection& inspection = patient.inspection;
  const std::string& library = inspection.cuda_library;
  if (!device.lacks_cuda || inspection.has_bare_cuda_name || !library.ends_with(".1")) return {};
  return Finding{
      .code = Code::boinc_misses_device,
      .message =
          "its client looks for CUDA under the name libcuda.so, and here there is only " + library,
      .remedy = then_restart_boinc(
          inspection, {"Give the library that name too.",
                       fmt::format("sudo ln -s libcuda.so.1 {} && sudo ldconfig",
                                   shell_word(library.substr(0, library.size() - 2)))})};
}

/// What remains when nothing is seen to be in the way.
Finding explain_miss(const Patient& patient) {
  const BoincInspection& boinc = patient.inspection.boinc;
  const BoincRunner& runner = boinc.runner;
  Finding finding{.code = Code::boinc_misses_device,
                  .message = "it works here, but the client did not find it when it last started",
                  .remedy = {"BOINC looks for devices only when it starts, so restart its client. "
                             "If this comes back after each boot, have BOINC start later than the "
                             "driver.",
                             command_to_restart_boinc(patient.inspection)},
                  .detail = fmt::to_string(fmt::join(boinc.warnings, "\n"))};
  std::string& advice = finding.remedy.advice;
  if (const IcdPlace here = icd_place_of(patient.inspection.variables);
      !runner.variables && !here.variable.empty()) {
    advice += fmt::format(" It sees the drivers in {} only if it too is started with {} set.",
                          here.folder, here.variable);
  }
  if (!runner.confinement.empty()) {
    advice += fmt::format(
        " If a restart does not help, look in the audit log for what the {} was "
        "denied.",
        runner.confinement);
  }
  if (is_switched_on(runner, "MemoryDenyWriteExecute")) {
    advice += " The service's MemoryDenyWriteExecute=yes stops many drivers too.";
  }
  if (patient.inspection.os == Os::windows) {
    advice += " Start it at the machine itself, since Remote Desktop can hide GPUs.";
  }
  return finding;
}

constexpr std::array obstacle_tests{
    node_is_closed, node_is_outside_sandbox, variable_leaves_it_out, driver_is_out_of_reach,
    rusticl_is_off, variable_is_missing,     cuda_lacks_its_name,
};

/// The best driver through which an app that loads them all can use the device.
const DriverReport* working_driver_of(const Patient& patient,
                                      const std::vector<OpenclDevice>& routes) {
  for (const OpenclDevice& route : routes) {
    if (is_usable(route) && !route.hidden) return patient.driver_at(route.icd);
  }
  return nullptr;
}

std::vector<DeviceNode> nodes_of(const Inspection& inspection, const Gpu& gpu) {
  std::vector<DeviceNode> nodes;
  for (const Card& card : inspection.cards) {
    if (card.adapter.address == gpu.pci_address) return card.nodes;
    if (gpu.vendor != Vendor::other && vendor_of(card.adapter) == gpu.vendor) {
      nodes.insert(nodes.end(), card.nodes.begin(), card.nodes.end());
    }
  }
  return nodes.empty() && !inspection.board_gpus.empty() ? inspection.board_gpus.front().card.nodes
                                                         : nodes;
}

void add_sought_gpus(const Patient& patient, std::vector<SoughtDevice>& sought) {
  const BoincInspection& boinc = patient.inspection.boinc;
  for (const Gpu& gpu : patient.host.gpus) {
    const auto entry = std::ranges::find(patient.boinc_gpus, &gpu, &BoincGpu::card);
    const Gpu* seen = entry != patient.boinc_gpus.end() ? entry->seen : nullptr;
    SoughtDevice device{gpu.name, std::string(resource_name(gpu)), gpu.vendor};
    if (!boinc.options.no_opencl_line && (seen == nullptr || seen->opencl.empty())) {
      device.driver = working_driver_of(patient, gpu.opencl);
    }
    device.lacks_cuda = boinc.seen && gpu.cuda && (seen == nullptr || !seen->cuda);
    if (device.driver == nullptr && !device.lacks_cuda) continue;
    if (seen != nullptr) {
      device.title += device.lacks_cuda ? " through CUDA" : " through OpenCL";
    } else {
      device.nodes = nodes_of(patient.inspection, gpu);
    }
    device.is_missed = boinc.seen.has_value();
    sought.push_back(std::move(device));
  }
}

void add_sought_cpus(const Patient& patient, std::vector<SoughtDevice>& sought) {
  const BoincInspection& boinc = patient.inspection.boinc;
  if (!boinc.seen || boinc.options.no_opencl_line) return;
  for (const OpenclDevice& cpu : patient.host.opencl_cpu_prop) {
    const DriverReport* driver = working_driver_of(patient, {cpu});
    if (driver == nullptr || patient.boinc_found_cpu(cpu)) continue;
    sought.push_back({.title = "the CPU through " + driver_title(cpu),
                      .resource = std::string(cpu_resource),
                      .driver = driver,
                      .is_missed = true});
  }
}

/// A card that this user can open, but not yet use, may be closed to BOINC as well.
void add_sought_cards(const Patient& patient, std::vector<SoughtDevice>& sought) {
  for (const Card* card : patient.unoffered) {
    const Vendor vendor = vendor_of(card->adapter);
    const auto is_open = [](const DeviceNode& node) { return node.access == NodeAccess::granted; };
    if (generation_of(card->adapter).support >= Support::legacy &&
        std::ranges::all_of(card->nodes, is_open) && !patient.boinc_found_all(vendor)) {
      sought.push_back({title_of(card->adapter), resource_of(card->adapter), vendor, card->nodes});
    }
  }
}

void check_vanished_gpus(const Patient& patient, Findings& findings) {
  std::vector<std::string> titles;
  for (const BoincGpu& gpu : patient.boinc_gpus) {
    const auto is_like_it = [&](const Card* card) {
      return vendor_of(card->adapter) == gpu.seen->vendor;
    };
    if (gpu.card == nullptr && !gpu.is_repeat &&
        std::ranges::none_of(patient.unoffered, is_like_it)) {
      titles.push_back(gpu.title());
    }
  }
  if (titles.empty() || !patient.detection.probe_error.empty()) return;
  findings.push_back(
      {Code::boinc_needs_restart,
       Severity::info,
       fmt::format("BOINC found {} when it last started, which no driver offers here now.",
                   in_words(titles)),
       {"If a card or a driver has changed since then, restart BOINC's client, or its jobs for "
        "that card will fail. Otherwise only this user or this shell cannot reach it."}});
}

}  // namespace

void check_what_boinc_found(const Patient& patient, Findings& findings) {
  const BoincInspection& boinc = patient.inspection.boinc;
  if (!boinc.is_present() || boinc.looks_for_no_gpus()) return;
  std::vector<SoughtDevice> sought;
  add_sought_gpus(patient, sought);
  add_sought_cards(patient, sought);
  add_sought_cpus(patient, sought);
  std::vector<Ailment> ailments;
  for (const SoughtDevice& device : sought) {
    const std::size_t before = ailments.size();
    for (const auto test : obstacle_tests) {
      if (const Obstacle obstacle = test(patient, device)) {
        ailments.push_back({*obstacle, device.title, device.resource});
      }
    }
    if (device.is_missed && ailments.size() == before) {
      ailments.push_back({explain_miss(patient), device.title, device.resource});
    }
  }
  add_by_cause("BOINC cannot use", ailments, findings);
  check_vanished_gpus(patient, findings);
}

}  // namespace hostfit::client
