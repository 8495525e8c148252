#include "detect/detect.hpp"

#include <future>

#include "detect/capture.hpp"
#include "detect/engine_cache.hpp"
#include "detect/interpret.hpp"
#include "detect/listings.hpp"
#include "detect/proofs.hpp"
#include "support/files.hpp"
#include "system/boinc.hpp"
#include "system/describe.hpp"

namespace hostfit::client {
namespace {

void forget_proofs(RawMachine& raw) {
  raw.cpu_fpops.reset();
  for (RawDriver& driver : raw.drivers) {
    for (RawPlatform& platform : driver.listing.platforms) {
      for (RawDevice& device : platform.devices) device.proof.clear();
    }
  }
}

Detection replay(const DetectOptions& options) {
  Capture capture = read_capture(read_file(options.from, max_capture_bytes), options.from);
  if (options.no_verify) forget_proofs(capture.raw);
  // A System cannot be moved, which rules out make_shared.
  const std::shared_ptr<const System> system(new System(System::replay(std::move(capture.system))));
  Detection detection = interpret(describe_system(*system), std::move(capture.raw));
  detection.system = system;
  return detection;
}

Detection look(const DetectOptions& options) {
  EngineCache engines(options);
  SystemRecord given = naming_boinc_folder(options.boinc_dir);
  given.insert(engines.answers().begin(), engines.answers().end());
  const std::shared_ptr<const System> system(new System(System::live("/", std::move(given))));
  Probe probe(options);
  std::future<Host> facts = std::async(std::launch::async, describe_system, std::cref(*system));
  RawMachine raw = list_machine(*system, probe);
  Host host = facts.get();
  engines.keep(*system);
  if (!options.no_verify) prove_machine(raw, interpret(host, raw).host, options, probe);
  raw.probe_error = probe.start_error();
  Detection detection = interpret(std::move(host), std::move(raw));
  detection.system = system;
  return detection;
}

}  // namespace

void declare_probe_options(cli::Command command, DetectOptions& options) {
  command
      .option("--timeout", options.timeout_seconds,
              "How long a driver may take to list its devices, and for each step of a proof")
      .placeholder("SECONDS")
      .between(0.001, 86'400);
  command.flag("--no-verify", options.no_verify, "List the devices, but run nothing on them");
}

void declare_detect_options(cli::Command command, DetectOptions& options) {
  declare_probe_options(command, options);
  command.option("--from", options.from, "Replay a machine that `hostfit capture` saved")
      .placeholder("FILE");
}

void declare_boinc_dir(cli::Command command, DetectOptions& options) {
  command
      .option("--boinc-dir", options.boinc_dir, "BOINC's data folder, if it is in no usual place")
      .placeholder("DIR");
}

Detection detect(const DetectOptions& options) {
  return options.from.empty() ? look(options) : replay(options);
}

}  // namespace hostfit::client
