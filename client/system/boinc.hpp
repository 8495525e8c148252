#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hostfit/common/host.hpp"
#include "model/enum_names.hpp"
#include "system/system.hpp"
#include "system/variables.hpp"

// What BOINC's own client saw, was told, and runs as.
namespace hostfit::client {

/// An element of cc_config.xml such as `<ignore_ati_dev>1</ignore_ati_dev>`.
struct IgnoredGpu {
  std::string tag;
  Vendor vendor = Vendor::other;
  std::size_t number = 0;
  std::string line;
};

struct GpuExclusion {
  std::string url;
  std::string type;  ///< BOINC's name, such as "ATI"; empty for every GPU.
  std::optional<std::size_t> number;
  std::string app;  ///< Empty for all of the project's apps.
  std::string line;
};

enum class ConfigFaultKind {
  byte_order_mark,  ///< This and `no_start` lose the whole file.
  no_start,
  no_end,
  misplaced,
  misspelt,
  bad_value,
  no_url,
  second_options,  ///< It makes the client forget the lists of GPUs in the first.
  unclosed,        ///< An element that never ends loses all that follows it.
  enclosed,        ///< An option stands inside another element.
  past_end,        ///< An option follows `</cc_config>`.
};

constexpr auto names_of(ConfigFaultKind /*tag*/) {
  return name_list("byte_order_mark", "no_start", "no_end", "misplaced", "misspelt", "bad_value",
                   "no_url", "second_options", "unclosed", "enclosed", "past_end");
}

/// Something in cc_config.xml that BOINC's client passes over.
struct ConfigFault {
  ConfigFaultKind kind = ConfigFaultKind::no_start;
  std::string line;
  std::string tag;
  std::string meant;  ///< The tag that a misspelt one is nearest to, or that encloses this one.
};

/// What cc_config.xml says of GPUs, as BOINC's client understands it.
struct BoincOptions {
  bool has_file = false;
  bool has_options = false;  ///< The element `<options>`.
  /// A comment holds `</options>` or `</cc_config>`, so a command might put an option there.
  bool has_commented_end = false;
  std::optional<std::string> no_gpus_line;
  std::optional<std::string> no_opencl_line;
  bool use_all_gpus = false;
  bool has_exclusive_apps = false;
  std::vector<IgnoredGpu> ignored;
  std::vector<GpuExclusion> exclusions;
  std::vector<ConfigFault> faults;
  bool is_misnamed = false;  ///< There is a cc_config.xml.txt in its place.
};

struct BoincProject {
  std::string url;
  bool is_suspended = false;
  bool takes_no_new_work = false;
  /// For each of BOINC's GPU types, the tag that rules it out, such as "no_rsc_pref".
  std::map<std::string, std::string, std::less<>> refusals;
};

/// The numbers are BOINC's.
enum class RunMode { always = 1, by_preferences = 2, never = 3 };

/// From client_state.xml.
struct BoincState {
  std::map<Vendor, std::size_t> gpus_in_use;
  RunMode run_mode = RunMode::by_preferences;
  RunMode gpu_mode = RunMode::by_preferences;
  std::vector<BoincProject> projects;
};

/// The file or folder whose owner and mode keep BOINC's user from a path.
struct Barrier {
  std::string path;
  std::string group;  ///< A system group whose members get past it, if there is one.
};

/// The running client or, failing that, the one that the service would start.
struct BoincRunner {
  std::string unit;  ///< Such as "boinc-client.service"; empty when systemd does not start it.
  bool is_running = false;
  bool is_this_user = false;  ///< This program runs as the same user, who is not root.
  bool is_windows_service = false;
  std::string user;      ///< Empty for a person's account, whose name is private.
  std::string identity;  ///< The numbers of its user and groups; empty when they are unknown.
  std::vector<std::string> groups_at_next_start;  ///< Joined since the client started.
  std::string confinement;                        ///< Such as "SELinux domain boinc_t".
  bool has_no_gpus_flag = false;
  std::optional<Variables> variables;
  Variables variable_files;  ///< For a variable that an EnvironmentFile= sets, that file.
  /// The unit's sandbox, such as "PrivateDevices". Each list entry is a value of its own.
  std::multimap<std::string, std::string, std::less<>> settings;
  std::map<std::string, Barrier> barriers;  ///< By the path of a device node or a driver's file.
};

struct BoincInspection {
  std::string folder;                   ///< Empty when BOINC is not found.
  bool is_our_parent = false;           ///< This program runs as one of its jobs.
  std::vector<std::string> unreadable;  ///< The names of files that this user may not read.
  /// The devices of coproc_info.xml. A vendor's GPUs are in the order of BOINC's device numbers.
  std::optional<Host> seen;
  std::vector<std::string> warnings;
  std::optional<BoincState> state;
  BoincOptions options;
  bool pauses_gpus_for_user = false;
  BoincRunner runner;

  [[nodiscard]] bool is_present() const { return !folder.empty() || is_our_parent; }
  [[nodiscard]] bool has_run() const { return seen || state; }
  /// Whether what this program may open and write is what BOINC's client may.
  [[nodiscard]] bool is_us() const { return is_our_parent || runner.is_this_user; }
  /// Then it writes no coproc_info.xml, and one that is there is out of date.
  [[nodiscard]] bool looks_for_no_gpus() const {
    return options.no_gpus_line || runner.has_no_gpus_flag || runner.is_windows_service;
  }
};

enum class BoincSearch { usual_places, own_job };

/// Leaves `runner.barriers` and `runner.confinement` to the inspection of the system.
BoincInspection inspect_boinc(const System& system, BoincSearch search);

/// What to give `System::live` for `--boinc-dir`; nothing for an empty `folder`. Throws
/// `InputError` when that is not BOINC's data folder.
SystemRecord naming_boinc_folder(const std::string& folder);

}  // namespace hostfit::client
