#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "detect/cause.hpp"
#include "detect/raw_machine.hpp"
#include "hardware/listed_devices.hpp"
#include "hostfit/common/host.hpp"
#include "system/system.hpp"
#include "terminal/command_line.hpp"

namespace hostfit::client {

struct DetectOptions {
  std::string from;  ///< A capture to replay; empty for this machine.
  double timeout_seconds = 20;
  bool no_verify = false;
  bool refresh = false;   ///< Prove and measure again, whatever the cache knows.
  bool recheck = false;   ///< Prove again, but take the speeds from the cache.
  bool no_cache = false;  ///< Neither read nor write the cache.
  /// Which devices to prove, given the host as it was listed; all of them when it is empty. No
  /// other device is opened.
  std::function<bool(const Host& listed, const OpenclDevice&)> proves;
  std::filesystem::path probe;  ///< `hostfit-probe`, if it does not lie beside this program.
  std::string boinc_dir;        ///< BOINC's data folder, if the user named it.
};

/// --timeout and --no-verify.
void declare_probe_options(cli::Command command, DetectOptions& options);
/// Those, and --from.
void declare_detect_options(cli::Command command, DetectOptions& options);
void declare_boinc_dir(cli::Command command, DetectOptions& options);

/// A machine, with the evidence behind its description.
struct Detection {
  std::shared_ptr<const System> system;
  RawMachine raw;  ///< `raw.drivers[i]` is `host.drivers[i]`.
  Host host;
  /// Every device that a driver lists, as listed. `device.icd` names the driver.
  std::vector<ListedDevice> listed;
  std::vector<LeftOutDevice> left_out;  ///< Those of them that are not in `host`.
  std::string loader_error;             ///< Why the ICD loader does not load, if it does not.
  std::string loader;                   ///< Its file, where that is known.
  /// The folders in which the loader was seen to look for drivers. A loader that is a driver itself
  /// has none, and is the `icd` and the `library` of one of `host.drivers`.
  std::vector<std::string> loader_folders;
  /// Why `hostfit-probe` does not start. Drivers that it could not ask are not in `host`.
  std::string probe_error;
  std::vector<Cause> causes;
};

/// Describes this machine, or a captured one. No driver can make it fail or overrun its time.
/// Throws `InputError` for a capture that cannot be read.
Detection detect(const DetectOptions& options);

}  // namespace hostfit::client
