#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "store/import/import.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "terminal/progress_bar.hpp"

namespace hostfit::server {
namespace {

struct ImportOptions {
  std::string database;
  std::vector<std::string> paths;
  ActivityOption activity;
  bool json = false;
};

void declare_import(cli::Command command, ImportOptions& options) {
  add_database_option(command, options.database);
  options.activity.declare(command);
  command.flag("--json", options.json, "Print the counts as JSON");
  command
      .option("PATH", options.paths,
              "HOST files, folders of them, or host exports, gzipped or not; - is standard input")
      .required();
}

ImportSummary import_with_progress(Store& store, std::span<const ImportFile> files,
                                   std::optional<UnixTime> heard_since) {
  cli::ProgressBar bar("Importing");
  const auto problem = [&](const Diagnostic& diagnostic) {
    bar.clear();
    fmt::print(stderr, "{}\n", printable(to_string(diagnostic)));
  };
  const auto progress = [&](std::int64_t hosts, double share) {
    bar.show(share, counted(hosts, "host"));
  };
  return import_files(store, files, {problem, progress}, heard_since);
}

cli::ExitStatus run_import(const ImportOptions& options) {
  const std::vector<ImportFile> files = list_import_files(options.paths, options.database);
  if (files.empty()) throw InputError("there are no files to import");
  Store store(options.database, Store::Mode::create);
  const ImportSummary summary = import_with_progress(store, files, options.activity.heard_since());
  if (options.activity.days && summary.undated > 0) {
    fmt::print(stderr,
               "note: --active-days could not judge {}, for which no <rpc_time> was given; such "
               "hosts are kept\n",
               counted(summary.undated, "host"));
  }

  const auto [added, updated, unchanged] = summary.hosts;
  const std::int64_t hosts = store.state().hosts;
  if (options.json) {
    const std::string silent =
        options.activity.days ? fmt::format(R"("silent":{},)", summary.silent) : "";
    fmt::print(R"({{"added":{},"updated":{},"unchanged":{},"skipped":{},{}"hosts":{}}})"
               "\n",
               added, updated, unchanged, summary.bad_records, silent, hosts);
  } else {
    const std::string silent =
        options.activity.days ? fmt::format(", {} left out as silent", summary.silent) : "";
    fmt::print("{} added, {} updated, {} unchanged, {} skipped{}. The fleet has {}.\n", added,
               updated, unchanged, summary.bad_records, silent, counted(hosts, "host"));
  }
  const bool all_bad = summary.bad_records > 0 && added + updated + unchanged + summary.silent == 0;
  return all_bad || summary.broken_exports > 0 ? cli::ExitStatus::bad_input : cli::ExitStatus::done;
}

}  // namespace

void add_import_command(cli::Program& program) {
  program.add("import", "Add HOST files, folders of them, or a BOINC host export to the fleet",
              declare_import, run_import);
}

}  // namespace hostfit::server
