#include "doctor/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "detect/detect.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/output.hpp"
#include "system/inspection.hpp"

namespace hostfit::client {
namespace {

struct DoctorOptions {
  /// A device may have broken since its last proof.
  DetectOptions detection{.recheck = true};
  bool json = false;
};

void declare_doctor(cli::Command command, DoctorOptions& options) {
  command.flag("--json", options.json, "Print the findings as JSON");
  declare_detect_options(command, options.detection);
  declare_boinc_dir(command, options.detection);
}

cli::ExitStatus run_doctor(const DoctorOptions& options) {
  const Detection detection = detect(options.detection);
  Inspection inspection = inspect_system(*detection.system);
  if (!options.detection.from.empty() && !options.detection.boinc_dir.empty()) {
    // The files came with the capture, and this machine's own service has nothing to do with them.
    BoincRunner runner = std::move(inspection.boinc.runner);
    inspection.boinc =
        inspect_boinc(System::live("/", naming_boinc_folder(options.detection.boinc_dir)),
                      BoincSearch::usual_places);
    inspection.boinc.runner = std::move(runner);
  }
  const std::vector<Finding> findings = diagnose(detection, inspection);
  const auto write = options.json ? findings_as_json : findings_as_text;
  fmt::print("{}", write(detection.host, inspection.boinc, findings));
  return std::ranges::any_of(findings, is_problem) ? cli::ExitStatus::findings
                                                   : cli::ExitStatus::done;
}

}  // namespace

void add_doctor_command(cli::Program& program) {
  program.add("doctor",
              "Say what keeps this machine's devices from working in BOINC, and what to do",
              declare_doctor, run_doctor);
}

}  // namespace hostfit::client
