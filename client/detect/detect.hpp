#pragma once

#include <memory>
#include <string>
#include <vector>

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
  bool refresh = false;  ///< Prove again what the cache already knows.
};

/// --timeout and --no-verify.
void declare_probe_options(cli::Command command, DetectOptions& options);
/// Those, and --from.
void declare_detect_options(cli::Command command, DetectOptions& options);

/// A machine, with the evidence behind its description.
struct Detection {
  std::shared_ptr<const System> system;
  RawMachine raw;  ///< `raw.drivers[i]` is `host.drivers[i]`.
  Host host;
  /// Every device that a driver lists, as listed. `device.icd` names the driver.
  std::vector<ListedDevice> listed;
  std::vector<LeftOutDevice> left_out;  ///< Those of them that are not in `host`.
  std::string loader_error;             ///< Why the ICD loader does not load, if it does not.
};

/// Describes this machine, or a captured one. No driver can make it fail or overrun its time.
/// Throws `InputError` for a capture that cannot be read.
Detection detect(const DetectOptions& options);

}  // namespace hostfit::client
