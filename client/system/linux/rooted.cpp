#include "system/linux/rooted.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "process/child.hpp"
#include "support/text.hpp"
#include "system/linux/elf_files.hpp"
#include "system/linux/fields.hpp"

namespace hostfit::client {
namespace {

/// /proc/cpuinfo of the largest machines stays well below this.
constexpr std::size_t max_file_bytes = std::size_t{16} << 20U;

constexpr Seconds version_time_limit{3};
/// Podman sets up its storage when it is first asked.
constexpr Seconds engine_time_limit{10};

/// Beside the dynamic linker's folders, those in which vendors' installers put their drivers.
constexpr auto library_folders = std::to_array<std::string_view>({
    "/usr/lib/*-linux-gnu*",
    "/usr/lib64",
    "/usr/lib",
    "/lib/*-linux-gnu*",
    "/lib64",
    "/lib",
    "/usr/local/lib",
    "/usr/lib/*-linux-gnu*/nvidia/current",
    "/usr/local/nvidia/lib64",
    "/usr/lib/*-linux-gnu*/intel-opencl",
    "/usr/lib*/intel-opencl",
    "/usr/local/lib/intel-opencl",
    "/opt/rocm*/lib",
    "/opt/rocm*/opencl/lib",
    "/opt/amdgpu-pro/lib/*-linux-gnu",
    "/opt/amdgpu-pro/lib64",
    "/opt/intel/oneapi/compiler/latest/lib",
    "/opt/intel/oneapi/compiler/latest/linux/lib/x64",
    "/run/opengl-driver/lib",
});

constexpr auto pci_id_files = std::to_array<std::string_view>(
    {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids", "/usr/share/pci.ids"});

bool lists(std::string_view commas, std::string_view item) {
  return std::ranges::count(split(commas, ','), item) > 0;
}

struct Cgroup {
  std::string path;
  bool unified = true;
};

/// A controller that a version 1 hierarchy holds is absent from the unified one.
Cgroup own_cgroup(const Root& root, std::string_view controller) {
  const std::string lines = root.read("/proc/self/cgroup").value_or("");
  Cgroup group;
  for (const std::string_view line : split(lines, '\n')) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    std::string path(line.substr(fields[0].size() + fields[1].size() + 2));
    if (lists(fields[1], controller)) return {path, false};
    if (fields[1].empty()) group.path = std::move(path);
  }
  return group;
}

struct Mount {
  std::string point;
  std::string top;  ///< The group that the mount point shows. A container sees only its own.
};

Mount mount_of(const Root& root, const Cgroup& group, std::string_view controller) {
  const std::string lines = root.read("/proc/self/mountinfo").value_or("");
  Mount mount{group.unified ? "/sys/fs/cgroup" : fmt::format("/sys/fs/cgroup/{}", controller), "/"};
  for (const std::string_view line : split(lines, '\n')) {
    if (!contains(line, group.unified ? " - cgroup2 " : " - cgroup ")) continue;
    const std::vector<std::string_view> fields = split_words(line);
    if (fields.size() < 5 || !(group.unified || lists(fields.back(), controller))) continue;
    mount = {std::string(fields[4]), std::string(fields[3])};
    if (group.path.starts_with(mount.top)) break;
  }
  return mount;
}

std::vector<std::string> folders_in_variable(const char* name) {
  const char* value = std::getenv(name);
  std::vector<std::string> folders;
  for (const std::string_view folder : split(value != nullptr ? value : "", ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

ChildResult run_installed(const Root& root, const std::string& program,
                          std::vector<std::string> arguments, Seconds limit) {
  const Answer path = find_program(root, program);
  if (!path) return {};
  return run_child(
      {.program = root.at(*path), .arguments = std::move(arguments), .time_limit = limit});
}

Answer output_of(const ChildResult& result) {
  return result.ending == Ending::exited && result.code == 0 ? Answer(result.out) : std::nullopt;
}

}  // namespace

Answer Root::read(std::string_view path) const {
  // Not `read_file`: most of these files are absent, and an exception for each would be felt.
  const int descriptor = open(at(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return std::nullopt;
  std::string text;
  std::array<char, std::size_t{16} * 1024> chunk;
  ssize_t size = 0;
  while (text.size() < max_file_bytes &&
         (size = ::read(descriptor, chunk.data(), chunk.size())) > 0) {
    text.append(chunk.data(), size);
  }
  close(descriptor);
  return size == 0 ? Answer(std::move(text)) : std::nullopt;
}

std::vector<std::string> Root::matches(const std::string& pattern) const {
  const std::string whole = at(pattern);
  std::vector<std::string> paths;
  glob_t found{};
  if (glob(whole.c_str(), 0, nullptr, &found) == 0) {
    for (std::size_t at = 0; at < found.gl_pathc; ++at) {
      paths.emplace_back(found.gl_pathv[at] + whole.size() - pattern.size());
    }
  }
  globfree(&found);
  return paths;
}

Answer read_cgroup_chain(const Root& root, const std::string& file) {
  const std::string controller = file.substr(0, file.find('.'));
  const Cgroup group = own_cgroup(root, controller);
  const Mount mount = mount_of(root, group, controller);
  const bool inside = group.path.starts_with(mount.top) && !contains(group.path, "/..");
  const std::string below = inside ? group.path.substr(mount.top.size()) : "";

  const auto value_in = [&](const std::string& folder) {
    return fmt::format("{}\n", trim(root.read(folder + '/' + file).value_or("")));
  };
  std::string folder = mount.point;
  std::string values = value_in(folder);
  for (const std::string_view name : split(below, '/')) {
    if (name.empty()) continue;
    folder.append("/").append(name);
    values += value_in(folder);
  }
  return trim(values).empty() ? std::nullopt : Answer(values);
}

Answer find_library(const Root& root, const std::string& pattern) {
  std::vector<std::string> folders = folders_in_variable("LD_LIBRARY_PATH");
  for (const std::string& file : root.matches("/etc/ld.so.conf.d/*.conf")) {
    const std::string lines = root.read(file).value_or("");
    for (const std::string_view line : split(lines, '\n')) {
      if (line.starts_with('/')) folders.emplace_back(trim(line));
    }
  }
  folders.insert(folders.end(), library_folders.begin(), library_folders.end());
  for (const std::string& folder : folders) {
    for (const std::string& path : root.matches(fmt::format("{}/{}", folder, pattern))) {
      if (!is_for_another_architecture(root.at(path))) return path;
    }
  }
  return std::nullopt;
}

Answer find_program(const Root& root, const std::string& program) {
  std::vector<std::string> folders = folders_in_variable("PATH");
  folders.emplace_back("/usr/bin");
  for (const std::string& folder : folders) {
    std::string path = fmt::format("{}/{}", folder, program);
    if (access(root.at(path).c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

Answer program_version(const Root& root, const std::string& program) {
  return output_of(run_installed(root, program, {"--version"}, version_time_limit));
}

// The engine's own words are left out, since they name the user.
Answer engine_fault(const Root& root, const std::string& program) {
  const std::string format = program == "podman"
                                 ? "{{.Host.Security.Rootless}} {{len .Host.IDMappings.UIDMap}}"
                                 : "{{.ServerVersion}}";
  const ChildResult result =
      run_installed(root, program, {"info", "--format", format}, engine_time_limit);
  if (result.ending == Ending::timed_out) return "hangs";
  const Answer output = output_of(result);
  // Some releases of Docker end well, and print nothing, when the daemon is down.
  if (!output || trim(*output).empty()) return "fails";
  return trim(*output) == "true 1" ? Answer("no-user-ids") : std::nullopt;
}

Answer package_version(const Root& root, const std::string& package) {
  const std::string all = '\n' + root.read("/var/lib/dpkg/status").value_or("");
  const std::size_t start = all.find(fmt::format("\nPackage: {}\n", package));
  if (start == std::string::npos) return std::nullopt;
  const std::string entry = all.substr(start, all.find("\n\n", start + 1) - start);
  if (!field_in(entry, "Status").ends_with(" installed")) return std::nullopt;
  return std::string(field_in(entry, "Version"));
}

Answer look_up_pci_name(const Root& root, const std::string& ids) {
  const std::vector<std::string_view> halves = split(ids, ':');
  const std::string vendor = fmt::format("{}  ", halves.front());
  const std::string device = fmt::format("\t{}  ", halves.back());
  for (const std::string_view file : pci_id_files) {
    std::ifstream lines(root.at(file));
    std::string line;
    while (std::getline(lines, line) && !line.starts_with(vendor)) {
    }
    if (!lines) continue;
    std::string vendor_name = line.substr(vendor.size()) + '\n';
    while (std::getline(lines, line) && (line.starts_with('\t') || line.starts_with('#'))) {
      if (line.starts_with(device)) return vendor_name + line.substr(device.size());
    }
    return vendor_name;
  }
  return std::nullopt;
}

}  // namespace hostfit::client
