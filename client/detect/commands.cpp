#include "detect/commands.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "detect/capture.hpp"
#include "detect/detect.hpp"
#include "detect/host_text.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

void declare_refresh(cli::Command command, DetectOptions& options) {
  command.flag("--refresh", options.refresh, "Prove and measure again, whatever is cached");
}

struct DetectCommand {
  DetectOptions detection;
  std::string format = "text";
  bool json = false;
};

void declare_detect(cli::Command command, DetectCommand& options) {
  command.option("--format", options.format, "XML is BOINC's <host_info>")
      .one_of({"text", "xml", "json"});
  command.flag("--json", options.json, "The same as --format json");
  declare_detect_options(command, options.detection);
  declare_refresh(command, options.detection);
}

cli::ExitStatus run_detect(const DetectCommand& options) {
  const Detection detection = detect(options.detection);
  const std::string format = options.json ? "json" : options.format;
  const std::string text = format == "xml"    ? write_host_xml(detection.host)
                           : format == "json" ? write_host_json(detection.host)
                                              : write_host_text(detection);
  fmt::print("{}\n", trim(text));
  return cli::ExitStatus::done;
}

struct CaptureCommand {
  /// A bug report must show the devices as they are now.
  DetectOptions detection{.recheck = true};
  std::string file;
};

void declare_capture(cli::Command command, CaptureCommand& options) {
  command.option("FILE", options.file, "Where to save it; - for standard output").required();
  declare_probe_options(command, options.detection);
  declare_boinc_dir(command, options.detection);
  declare_refresh(command, options.detection);
}

cli::ExitStatus run_capture(const CaptureCommand& options) {
  Detection detection = detect(options.detection);
  const std::string text = write_capture(make_capture(*detection.system, std::move(detection.raw)));
  if (options.file == "-") {
    fmt::print("{}", text);
    return cli::ExitStatus::done;
  }
  write_file(options.file, text);
  fmt::print(stderr,
             "Saved {0}, without host name, user name, addresses, serial numbers or UUIDs.\n"
             "Replay it with `hostfit detect --from {0}` or `hostfit doctor --from {0}`.\n",
             printable(options.file));
  return cli::ExitStatus::done;
}

}  // namespace

void add_detect_commands(cli::Program& program) {
  program.add("detect", "Describe this machine, and prove each OpenCL device", declare_detect,
              run_detect);
  program.add("capture", "Save this machine's raw answers, for a bug report", declare_capture,
              run_capture);
}

}  // namespace hostfit::client
