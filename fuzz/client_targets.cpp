#include "detect/capture.hpp"
#include "detect/interpret.hpp"
#include "doctor/diagnosis.hpp"
#include "host_or_capture.hpp"
#include "hostfit/common/host_io.hpp"
#include "system/describe.hpp"
#include "system/inspection.hpp"
#include "system/linux/cpuinfo.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

using namespace client;

/// A capture holds the drivers' answers and the system's files, so it reaches their parsers too.
void feed_capture(std::string_view input) {
  Capture capture = read_capture(input, "input");
  const std::shared_ptr<const System> system(new System(System::replay(std::move(capture.system))));
  Detection detection = interpret(describe_system(*system), std::move(capture.raw));
  detection.system = system;
  write_host_xml(detection.host);
  diagnose(detection, inspect_system(*system));
}

}  // namespace

std::vector<Target> client_targets() {
  return {
      {"capture", feed_capture, {"tests/data/captures"}},
      {"captured_host",
       [](std::string_view input) { read_host_or_capture(input, "input"); },
       {"tests/data/captures"}},
      {"cpuinfo", [](std::string_view input) { parse_cpuinfo(input); }},
  };
}

}  // namespace hostfit::fuzz
