#include "system/inspection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "system/linux/board_gpus.hpp"
#include "system/linux/cpuinfo.hpp"
#include "system/linux/fields.hpp"
#include "system/linux/os_release.hpp"
#include "system/linux/platforms.hpp"

namespace hostfit::client {
namespace {

struct KnownDriver {
  std::string_view title;
  std::string_view library;  ///< A shell pattern.
  std::string_view usual_icd;
};

constexpr auto known_drivers = std::to_array<KnownDriver>({
    {"NVIDIA's OpenCL driver", "libnvidia-opencl.so.*", "nvidia.icd"},
    {"AMD's OpenCL driver", "libamdocl64.so*", "amdocl64.icd"},
    {"AMD's legacy OpenCL driver", "libamdocl-orca64.so*", "amdocl-orca64.icd"},
    {"Intel's OpenCL driver for GPUs", "libigdrcl.so", "intel.icd"},
    {"Mesa's Rusticl", "libRusticlOpenCL.so.1", "rusticl.icd"},
    {"Mesa's Clover", "libMesaOpenCL.so.1", "mesa.icd"},
    {"Intel's OpenCL runtime for CPUs", "libintelocl.so*", "intel64.icd"},
    {"PoCL", "libpocl.so.*", "pocl.icd"},
});

/// What the security module holds a process with that label to, if anything.
std::string confinement_by(const System& system, std::string label) {
  std::erase(label, '\0');
  if (label.ends_with(" (enforce)")) return "AppArmor profile " + label.substr(0, label.rfind(' '));
  const std::vector<std::string_view> context = split(label, ':');
  const bool enforcing = system.read_value("/sys/fs/selinux/enforce") == "1";
  if (!enforcing || context.size() < 3 || context[2].starts_with("unconfined")) return {};
  return fmt::format("SELinux domain {}", context[2]);
}

std::string confinement_of(const System& system) {
  return confinement_by(system, system.read_value("/proc/self/attr/current"));
}

DeviceNode try_node(const System& system, const std::string& path) {
  DeviceNode node{.path = path, .error = system.ask("open", path).value_or("ENOENT")};
  if (node.error == "ok") return {.path = path};
  node.access = node.error == "ENOENT"  ? NodeAccess::absent
                : node.error == "EPERM" ? NodeAccess::blocked
                                        : NodeAccess::failed;
  if (node.error != "EACCES") return node;
  // SELinux may forbid even a look at the mode.
  const std::string unseen = confinement_of(system).empty() ? "denies" : "allows";
  const std::string mode = system.ask("mode", path).value_or(unseen);
  const std::vector<std::string_view> words = split(mode, ' ');
  node.access =
      words.front() == "allows" ? NodeAccess::denied_by_policy : NodeAccess::denied_by_owner;
  if (words.size() > 1) node.group = words[1];
  return node;
}

std::string nvidia_fact(const System& system, const DisplayAdapter& adapter, std::string_view key) {
  const std::string file =
      fmt::format("/proc/driver/nvidia/gpus/{}/information", to_string(adapter.address));
  return std::string(field_in(system.read_value(file), key));
}

std::vector<std::string> node_paths(const System& system, const DisplayAdapter& adapter) {
  std::vector<std::string> paths;
  if (adapter.kernel_driver == "nvidia") {
    paths.emplace_back("/dev/nvidiactl");
    if (const auto minor = parse_unsigned(nvidia_fact(system, adapter, "Device Minor"))) {
      paths.push_back(fmt::format("/dev/nvidia{}", *minor));
    }
    paths.emplace_back("/dev/nvidia-uvm");
    return paths;
  }
  if (adapter.kernel_driver == "amdgpu") paths.emplace_back("/dev/kfd");
  if (!adapter.render_node.empty()) paths.push_back(adapter.render_node);
  return paths;
}

std::vector<Card> cards_of(const System& system) {
  std::vector<Card> cards;
  for (DisplayAdapter& adapter : named_display_adapters(system)) {
    // pci.ids lags behind new cards, and containers often lack it.
    if (adapter.device_name.empty()) adapter.device_name = nvidia_fact(system, adapter, "Model");
    Card card{std::move(adapter)};
    for (const std::string& path : node_paths(system, card.adapter)) {
      card.nodes.push_back(try_node(system, path));
    }
    cards.push_back(std::move(card));
  }
  return cards;
}

std::vector<BoardGpu> board_gpus_of(const System& system) {
  std::vector<BoardGpu> gpus = find_board_gpus(system);
  for (BoardGpu& gpu : gpus) {
    for (DeviceNode& node : gpu.card.nodes) node = try_node(system, node.path);
  }
  return gpus;
}

std::vector<InstalledDriver> installed_drivers(const System& system) {
  std::string registered;
  for (const IcdFile& file : icd_files_in(system, system_icd_folder)) {
    registered += file.library + '\n';
  }
  std::vector<InstalledDriver> installed;
  for (const KnownDriver& known : known_drivers) {
    const std::optional<std::string> path = system.ask("library", known.library);
    if (!path) continue;
    const std::string_view stem = known.library.substr(0, known.library.find(".so") + 3);
    installed.push_back({.title = std::string(known.title),
                         .stem = std::string(stem),
                         .path = *path,
                         .usual_icd = std::string(known.usual_icd),
                         .registered_system_wide = contains(registered, stem)});
  }
  return installed;
}

Sandbox sandbox_of(const System& system) {
  if (system.exists("/.flatpak-info")) return Sandbox::flatpak;
  if (system.exists("/.dockerenv") || system.exists("/run/.containerenv") ||
      system.exists("/run/systemd/container") || system.exists("/.singularity.d") ||
      system.exists("/run/secrets/kubernetes.io")) {
    return Sandbox::container;
  }
  if (contains_any_case(system.ask("kernel", "release").value_or(""), "microsoft")) {
    return Sandbox::wsl;
  }
  return system.ask("service") ? Sandbox::service : Sandbox::none;
}

Distribution distribution_of(const System& system) {
  Distribution distribution{.is_image = system.exists("/run/ostree-booted")};
  const std::string ids =
      os_release_field(system, "ID") + ' ' + os_release_field(system, "ID_LIKE");
  for (const std::string_view id : split_words(ids)) distribution.ids.emplace_back(id);
  for (const char* key : {"UBUNTU_CODENAME", "DEBIAN_CODENAME", "VERSION_CODENAME"}) {
    if (distribution.codename.empty()) distribution.codename = os_release_field(system, key);
  }
  // An epoch may come first, as in "1:24.2.8".
  const std::string mesa = system.ask("package", "mesa-opencl-icd").value_or("");
  distribution.mesa = Version::from_prefix(split(mesa, ':').back());
  return distribution;
}

/// The library's file name ends with it: libnvidia-opencl.so.580.178.04.
std::string nvidia_library_version(const System& system) {
  const std::optional<std::string> path = system.ask("library", known_drivers.front().library);
  if (!path) return {};
  constexpr std::string_view stem = "libnvidia-opencl.so.";
  const std::string file = system.ask("link", *path).value_or("");
  const std::string version = file.starts_with(stem) ? file.substr(stem.size()) : "";
  return contains(version, ".") ? version : "";
}

}  // namespace

Inspection inspect_linux(const System& system) {
  const std::string cpuinfo = system.read("/proc/cpuinfo").value_or("");
  return {.machine_cpus = parse_cpuinfo(cpuinfo).cores.size(),
          .cards = cards_of(system),
          .board_gpus = board_gpus_of(system),
          .installed = installed_drivers(system),
          .has_loader = system.ask("library", "libOpenCL.so.1").has_value(),
          .has_bare_cuda_name = system.ask("library", "libcuda.so").has_value(),
          .cuda_library = system.ask("library", "libcuda.so.1").value_or(""),
          .sandbox = sandbox_of(system),
          .confinement = confinement_of(system),
          .distribution = distribution_of(system),
          .container_engines = find_container_engines(system),
          .missing_dynamic_linker = missing_dynamic_linker(system),
          .nvidia_kernel_version = system.read_value("/sys/module/nvidia/version"),
          .nvidia_library_version = nvidia_library_version(system)};
}

void inspect_boinc_access(const System& system, Inspection& inspection) {
  BoincRunner& runner = inspection.boinc.runner;
  runner.confinement = confinement_by(system, runner.confinement);
  const auto try_path = [&](std::string_view use, const std::string& path) {
    if (runner.identity.empty() || !path.starts_with('/')) return;
    const auto answer = system.ask("barrier", fmt::format("{} {} {}", use, runner.identity, path));
    if (!answer) return;
    const std::vector<std::string_view> lines = split(*answer, '\n');
    runner.barriers[path] = {std::string(lines.front()), std::string(lines.back())};
  };
  for (const Card& card : inspection.cards) {
    for (const DeviceNode& node : card.nodes) try_path("rw", node.path);
  }
  for (const BoardGpu& gpu : inspection.board_gpus) {
    for (const DeviceNode& node : gpu.card.nodes) try_path("rw", node.path);
  }
  for (const Variables& variables :
       {Variables(), inspection.variables, runner.variables.value_or(Variables())}) {
    for (const IcdFile& file : icd_files_in(system, icd_place_of(variables).folder)) {
      try_path("r", file.path);
      try_path("r", file.library);
    }
  }
}

bool is_closed_file(const System& system, std::string_view path) {
  return !system.read(path) && system.exists(path) && !system.ask("list", path);
}

std::vector<IcdFile> icd_files_in(const System& system, std::string_view folder) {
  std::vector<IcdFile> files;
  for (const std::string& name : system.list(folder)) {
    if (!name.ends_with(".icd")) continue;
    const std::string path = fmt::format("{}/{}", folder, name);
    const std::string text = is_closed_file(system, path) ? "" : system.read_value(path);
    files.push_back({path, std::string(trim(split(without_bom(text), '\n').front()))});
  }
  return files;
}

}  // namespace hostfit::client
