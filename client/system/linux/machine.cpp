// Linux's answers. Beside the verbs that every system has:
//
//   read PATH         a file's text
//   list PATH         the names in a folder, a line each
//   link PATH         the last part of the path that a link leads to
//   open PATH         "ok", or the name of the error from opening it to read and write
//   mode PATH         "allows" or "denies", by its owner and mode alone, then its group
//   kernel PART       uname's "release" or "machine"
//   libc              glibc's version
//   affinity          the numbers of the CPUs that this process may run on
//   disk              the total and the free bytes where this process works
//   cgroup FILE       that file of this process's control group and of each above it, a line each
//   service           something, when this process belongs to a system service
//   library PATTERN   the path of a shared library
//   hard-float PATH   something, when it is ARM code that passes numbers in the FPU's registers
//   loader-fault PATH why that dynamic linker does not run here, if it does not
//   program NAME      its path, in a folder of PATH or else in /usr/bin
//   version PROGRAM   what it prints for --version
//   writable PATH     something, when this user may write to it
//   pci-name IDS      for "10de:13c0", the vendor's name and the device's, a line each
//   engine-fault NAME why podman or docker cannot run a container for this user, if it cannot
//   package NAME      the version of a package that dpkg has installed
//   barrier ...       what keeps another user from a path (see accounts.hpp)
//
// boinc_runner.hpp and ../boinc_files.hpp describe the verbs that start with "boinc-".
#include "system/machine.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include "support/text.hpp"
#include "system/boinc_files.hpp"
#include "system/linux/accounts.hpp"
#include "system/linux/boinc_runner.hpp"
#include "system/linux/elf_files.hpp"
#include "system/linux/rooted.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

/// /proc/cpuinfo has a board's serial number, and NVIDIA's files have each card's.
Answer read_without_serials(const Root& root, const std::string& path) {
  Answer text = root.read(path);
  if (!text || !path.starts_with("/proc/")) return text;
  std::vector<std::string_view> lines = split(*text, '\n');
  std::erase_if(lines, [](std::string_view line) {
    const std::string_view key = line.substr(0, line.find(':'));
    return contains_any_case(key, "serial") || contains(key, "UUID");
  });
  return fmt::to_string(fmt::join(lines, "\n"));
}

Answer list_folder(const Root& root, const std::string& folder) {
  std::error_code error;
  fs::directory_iterator entry(root.at(folder), error);
  if (error) return std::nullopt;
  std::string names;
  for (; entry != fs::directory_iterator(); entry.increment(error)) {
    names += entry->path().filename().string() + '\n';
  }
  return names;
}

Answer something_if(bool condition) { return condition ? Answer("yes") : std::nullopt; }

Answer path_exists(const Root& root, const std::string& path) {
  return something_if(access(root.at(path).c_str(), F_OK) == 0);
}

Answer is_writable(const Root& root, const std::string& path) {
  return something_if(access(root.at(path).c_str(), W_OK) == 0);
}

Answer variable(const Root& /*root*/, const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? Answer(value) : std::nullopt;
}

Answer link_target(const Root& root, const std::string& path) {
  std::error_code error;
  fs::path target = fs::canonical(root.at(path), error);
  if (error) target = fs::read_symlink(root.at(path), error);
  return error ? std::nullopt : Answer(target.filename().string());
}

Answer try_to_open(const Root& root, const std::string& path) {
  const int descriptor = open(root.at(path).c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor >= 0) {
    close(descriptor);
    return "ok";
  }
  // Names, since the numbers differ between the machine that records and the one that replays.
  switch (errno) {
    case ENOENT:
      return "ENOENT";
    case EACCES:
      return "EACCES";
    case EPERM:
      return "EPERM";
    default:
      return std::generic_category().message(errno);
  }
}

bool is_in_group(gid_t group) {
  std::vector<gid_t> groups(std::max(getgroups(0, nullptr), 0));
  groups.resize(std::max(getgroups(static_cast<int>(groups.size()), groups.data()), 0));
  return group == getegid() || std::ranges::count(groups, group) > 0;
}

Answer mode_verdict(const Root& root, const std::string& path) {
  struct stat status{};
  if (stat(root.at(path).c_str(), &status) != 0) return std::nullopt;
  const auto has = [&](mode_t bits) { return (status.st_mode & bits) == bits; };
  const mode_t needed = status.st_uid == geteuid()   ? S_IRUSR | S_IWUSR
                        : is_in_group(status.st_gid) ? S_IRGRP | S_IWGRP
                                                     : S_IROTH | S_IWOTH;
  std::string verdict = geteuid() == 0 || has(needed) ? "allows" : "denies";
  // Groups from 1000 up bear their users' names.
  constexpr gid_t first_personal_group = 1000;
  if (status.st_gid == 0 || status.st_gid >= first_personal_group || !has(S_IRGRP | S_IWGRP)) {
    return verdict;
  }
  const group* named = getgrgid(status.st_gid);
  return verdict + ' ' + (named != nullptr ? named->gr_name : std::to_string(status.st_gid));
}

Answer kernel_fact(const Root& /*root*/, const std::string& part) {
  utsname names{};
  if (uname(&names) != 0) return std::nullopt;
  return part == "machine" ? names.machine : names.release;
}

Answer libc_version(const Root& /*root*/, const std::string& /*subject*/) {
  std::array<char, 64> text{};
  if (confstr(_CS_GNU_LIBC_VERSION, text.data(), text.size()) == 0) return std::nullopt;
  return std::string(split(text.data(), ' ').back());
}

Answer affinity(const Root& /*root*/, const std::string& /*subject*/) {
  // Room for the 8192 CPUs that a kernel can be built for.
  std::array<cpu_set_t, 8> sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) return std::nullopt;
  std::vector<std::size_t> cpus;
  for (std::size_t cpu = 0; cpu < sets.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof sets, sets.data())) cpus.push_back(cpu);
  }
  return fmt::to_string(fmt::join(cpus, ","));
}

Answer disk_space(const Root& /*root*/, const std::string& /*subject*/) {
  std::error_code error;
  const fs::space_info space = fs::space(".", error);
  return error ? std::nullopt : Answer(fmt::format("{} {}", space.capacity, space.available));
}

Answer is_service(const Root& root, const std::string& /*subject*/) {
  const std::string groups = root.read("/proc/self/cgroup").value_or("");
  return something_if(contains(groups, ":/system.slice/") && contains(groups, ".service"));
}

struct Verb {
  std::string_view name;
  Answer (*answer)(const Root&, const std::string&);
};

constexpr auto verbs = std::to_array<Verb>({
    {"read", read_without_serials},
    {"list", list_folder},
    {"exists", path_exists},
    {"environment", variable},
    {"link", link_target},
    {"open", try_to_open},
    {"mode", mode_verdict},
    {"kernel", kernel_fact},
    {"libc", libc_version},
    {"affinity", affinity},
    {"disk", disk_space},
    {"cgroup", read_cgroup_chain},
    {"service", is_service},
    {"library", find_library},
    {"hard-float", hard_float},
    {"loader-fault", loader_fault},
    {"program", find_program},
    {"version", program_version},
    {"writable", is_writable},
    {"pci-name", look_up_pci_name},
    {"engine-fault", engine_fault},
    {"package", package_version},
    {"barrier", find_barrier},
    {"boinc-runner", describe_boinc_runner},
    {"boinc-service-folder", folder_of_boinc_service},
});

}  // namespace

std::optional<std::string> ask_machine(const fs::path& root, std::string_view verb,
                                       const std::string& subject) {
  const auto* row = std::ranges::find(verbs, verb, &Verb::name);
  return row != verbs.end() ? row->answer(Root(root), subject)
                            : ask_boinc_folder(root, verb, subject);
}

}  // namespace hostfit::client
