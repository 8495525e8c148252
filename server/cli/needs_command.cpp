#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "cli/commands.hpp"
#include "cli/needs_report.hpp"
#include "cli/needs_subjects.hpp"
#include "protocol/messages.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct NeedsOptions {
  std::vector<std::string> paths;
  std::string database;
  bool try_cpus = false;
  int try_seconds = 60;
  bool json = false;
};

void declare(cli::Command command, NeedsOptions& options) {
  command.flag("--try", options.try_cpus,
               "Run each program on older, emulated CPUs, to settle the CPU features it needs");
  command.option("--try-seconds", options.try_seconds, "How long one such run may take (60)")
      .between(1, 86400);
  command
      .option("--db", options.database, "A store, to show what share of its hosts each need costs")
      .placeholder("DB");
  command.flag("--json", options.json, "Print one JSON object a line");
  command.option("PATH", options.paths, "A program, the folder of one, or a project's folder")
      .required();
}

binaries::Emulated try_version(const AppVersion& version, const NeedsOptions& options) {
  if (!version.trial) return {.doubt = "its version.xml offers no <trial>"};
  binaries::TrialRun trial{.arguments = report::split_command_line(version.trial->command_line),
                           .time_limit = std::chrono::seconds(options.try_seconds)};
  for (const AppFile& file : version.files) {
    if (file.main_program) trial.main = trial.files.size();
    trial.files.push_back({file.path, file.name});
    if (!file.open_name.empty()) trial.files.push_back({file.path, file.open_name});
  }
  return binaries::try_on_older_cpus(trial, version.needs);
}

bool has_flaw(const binaries::Needs& needs) {
  return needs.mentions(NeedKind::whole_file) ||
         std::ranges::any_of(needs.remarks, [](const binaries::Remark& remark) {
           return remark.kind != binaries::Remark::Kind::note;
         });
}

NeedsReport report_on(const AppVersion& version) {
  NeedsReport report{.path = version.folder, .kind = "no program was read", .needs = version.needs};
  const auto main = std::ranges::find(version.files, true, &AppFile::main_program);
  if (main == version.files.end() || !main->binary) return report;
  report.main_file = main->name;
  report.kind = kind_of(*main->binary);
  if (main->binary->images.size() > 1) report.kind += ", on " + version.platform;
  return report;
}

cli::ExitStatus show_subjects(const NeedsSubjects& subjects, const Store* store,
                              const NeedsOptions& options) {
  std::vector<NeedCosts> costs;
  if (store != nullptr) costs = measure_need_costs(*store, subjects.project, subjects.versions);
  cli::ExitStatus status = cli::ExitStatus::done;
  for (std::size_t index = 0; const AppVersion& version : subjects.versions) {
    NeedsReport report = report_on(version);
    if (store != nullptr) report.costs = costs[index++];
    if (options.try_cpus) report.tried = try_version(version, options);
    if (has_flaw(report.needs)) status = cli::ExitStatus::findings;
    fmt::print("{}", options.json ? needs_json(report) : needs_text(report));
    std::fflush(stdout);
  }
  return status;
}

cli::ExitStatus show_needs(const NeedsOptions& options) {
  std::optional<Store> store;
  if (!options.database.empty()) store.emplace(options.database, Store::Mode::existing);
  cli::ExitStatus status = cli::ExitStatus::done;
  for (const std::string& path : options.paths) {
    try {
      status =
          std::max(status, show_subjects(subjects_at(path), store ? &*store : nullptr, options));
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
