// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/device.hpp"
#include "hostfit/common/units.hpp"
#include "hostfit/common/version.hpp"

namespace hostfit {

/// Where a description came from. That decides whether a missing fact means "the machine lacks
/// it" or "nobody asked".
enum class Source {
  hostfit,
  scheduler_request,
  host_info,  ///< Any other BOINC file or message that holds a `<host_info>`.
  clinfo,
  statistics_export,
  event_log,    ///< The lines with which BOINC's client starts its log.
  coproc_info,  ///< The coproc_info.xml in a BOINC client's folder.
  boinccmd,     ///< The output of `boinccmd --get_host_info`.
};

struct Cpu {
  std::string vendor;
  std::string model;
  std::string features;                ///< Separated by spaces, spelled as the client wrote them.
  std::optional<std::uint32_t> count;  ///< Logical CPUs that the client may use.
  std::optional<std::uint32_t> physical_cores;
  std::optional<Flops> fpops;  ///< The speed of one CPU.
  std::optional<double> iops;
  std::optional<Bytes> cache;
  bool vm_extensions_disabled = false;

  bool operator==(const Cpu&) const = default;
};

struct WslGpu {
  std::string name;
  bool has_cuda = false;
  bool has_opencl = false;

  bool operator==(const WslGpu&) const = default;
};

struct WslDistro {
  std::string name;
  std::optional<std::uint32_t> version;  ///< Of BOINC's own distro.
  bool disallowed = false;
  std::string libc_version;
  std::string docker_version;
  std::vector<WslGpu> gpus;

  bool operator==(const WslDistro&) const = default;
};

enum class ContainerEngine { docker, podman };

enum class DriverStatus { ok, failed, crashed, timeout };

/// How loading one driver went.
struct DriverReport {
  std::string icd;  ///< The file that registers it.
  std::string library;
  DriverStatus status = DriverStatus::ok;
  std::string detail;
  bool hidden = false;  ///< It works alone, but vanishes when loaded with the others.

  bool operator==(const DriverReport&) const = default;
};

/// The volunteer's limits, in percent.
struct Preferences {
  std::optional<double> max_ncpus_pct;
  std::optional<double> ram_max_used_busy_pct;
  std::optional<double> ram_max_used_idle_pct;

  bool operator==(const Preferences&) const = default;
};

/// An app version that the volunteer installed by hand, under the anonymous platform.
struct OwnAppVersion {
  std::string app;
  std::uint32_t version = 0;  ///< 108 for 1.08.
  std::string platform;
  std::string plan_class;
  std::optional<double> avg_ncpus;
  std::optional<Flops> flops;
  std::string coprocessor;  ///< BOINC's type name, such as "NVIDIA"; empty for the CPU.
  std::optional<double> coprocessor_count;

  bool operator==(const OwnAppVersion&) const = default;
};

/// The BOINC client that reported, and its settings.
struct BoincClient {
  std::optional<Version> version;
  bool knows_plan_classes = true;
  bool dont_use_wsl = false;
  bool dont_use_docker = false;
  std::vector<OwnAppVersion> own_versions;
  std::string project_url;  ///< By which it knows this project. Only a survey finds it.

  bool operator==(const BoincClient&) const = default;
};

/// A library that the project asked a survey to look for.
struct LibraryReport {
  std::string name;
  bool found = false;

  bool operator==(const LibraryReport&) const = default;
};

/// A problem that the doctor found on the machine.
struct HostFinding {
  std::string code;
  std::string message;
  std::string advice;
  std::string command;
  std::vector<std::string> resources;  ///< Those that get less work because of it.

  bool operator==(const HostFinding&) const = default;
};

/// Which lists a pasted description holds from start to end. What is not in a whole list is not on
/// the machine; what is not in any other list is unknown.
struct WholeLists {
  bool cpu_features = false;
  bool gpus = false;            ///< Those of NVIDIA, AMD, Intel and Apple, with their interfaces.
  bool other_devices = false;   ///< The CPU's OpenCL drivers, and any other coprocessors.
  bool virtualisation = false;  ///< VirtualBox, WSL, and Docker or Podman.

  bool operator==(const WholeLists&) const = default;
};

/// All that rules may ask about a machine. It holds nothing that names the machine or its owner,
/// apart from each device's UUID.
struct Host {
  Source source = Source::hostfit;
  std::vector<std::string> platforms;  ///< BOINC's platform names, the primary one first.
  Cpu cpu;
  std::optional<Bytes> memory;
  std::optional<Bytes> swap;
  std::optional<Bytes> disk_total;
  std::optional<Bytes> disk_free;
  std::string os_name;
  std::string os_version;  ///< In BOINC's form: "Debian 12 [6.1.0-18-amd64|libc 2.36]".
  std::string virtualbox_version;
  std::string docker_version;
  std::optional<ContainerEngine> container_engine;
  std::vector<WslDistro> wsl;
  std::vector<OpenclDevice> opencl_cpu_prop;  ///< One for each platform that offers the CPU.
  std::vector<Gpu> gpus;
  std::vector<DriverReport> drivers;
  Preferences preferences;
  BoincClient client;
  std::vector<std::string> remarks;       ///< Such as why a figure was rejected.
  std::optional<WholeLists> whole_lists;  ///< Only for sources whose kind does not settle it.

  /// A stock client reported, and a survey added proofs, cores, all CPU drivers and each card.
  bool surveyed = false;
  std::vector<LibraryReport> libraries;
  std::vector<HostFinding> findings;  ///< The gravest first.

  bool operator==(const Host&) const = default;
};

/// The platform of a host that brings its own apps.
inline constexpr std::string_view anonymous_platform = "anonymous";

bool is_anonymous(const Host& host);

std::string_view to_string(Source source);
std::string_view to_string(ContainerEngine engine);
std::string_view to_string(DriverStatus status);

}  // namespace hostfit
