#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/needs_report.hpp"
#include "cli/needs_subjects.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct NeedsOptions {
  std::vector<std::string> paths;
  bool try_cpus = false;
  int try_seconds = 60;
  bool json = false;
};

void declare(cli::Command command, NeedsOptions& options) {
  command.flag("--try", options.try_cpus,
               "Run each program on older, emulated CPUs, to settle the CPU features it needs");
  command.option("--try-seconds", options.try_seconds, "How long one such run may take (60)")
      .between(1, 86400);
  command.flag("--json", options.json, "Print one JSON object a line");
  command.option("PATH", options.paths, "A program, the folder of one, or a project's folder")
      .required();
}

binaries::Emulated try_version(const AppVersion& version, const binaries::Needs& needs,
                               const NeedsOptions& options) {
  if (!version.trial) return {.doubt = "its version.xml offers no <trial>"};
  binaries::TrialRun trial{.time_limit = std::chrono::seconds(options.try_seconds)};
  for (const std::string_view word : split_words(version.trial->command_line)) {
    trial.arguments.emplace_back(word);
  }
  for (const AppFile& file : version.files) {
    if (file.main_program) trial.main = trial.files.size();
    trial.files.push_back({file.path, file.name});
    if (!file.open_name.empty()) trial.files.push_back({file.path, file.open_name});
  }
  return binaries::try_on_older_cpus(trial, needs);
}

bool has_flaw(const binaries::Needs& needs) {
  return needs.mentions(binaries::NeedKind::whole_file) ||
         std::ranges::any_of(needs.remarks, [](const binaries::Remark& remark) {
           return remark.kind != binaries::Remark::Kind::note;
         });
}

cli::ExitStatus show_needs(const NeedsOptions& options) {
  cli::ExitStatus status = cli::ExitStatus::done;
  for (const std::string& path : options.paths) {
    try {
      for_each_subject(path, [&](const AppVersion& version, NeedsReport report) {
        if (options.try_cpus) report.tried = try_version(version, report.needs, options);
        if (has_flaw(report.needs)) status = std::max(status, cli::ExitStatus::findings);
        fmt::print("{}", options.json ? needs_json(report) : needs_text(report));
        std::fflush(stdout);
      });
    } catch (const InputError& error) {
      fmt::print(stderr, "{}\n", printable(error.what()));
      status = cli::ExitStatus::bad_input;
    }
  }
  return status;
}

}  // namespace

void add_needs_command(cli::Program& program) {
  program.add("needs", "Say what a program, or each version of a project, needs of a host", declare,
              show_needs);
}

}  // namespace hostfit::server
