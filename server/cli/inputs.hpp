#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decide/question.hpp"
#include "terminal/command_line.hpp"

// What several commands read.
namespace hostfit::server {

/// The required `--db`, which HOSTFIT_DB can give instead.
void add_database_option(cli::Command command, std::string& location);

/// Where in a project's folder `serve` keeps its store, unless it is given another.
inline constexpr std::string_view usual_store_file = "hostfit.db";

class Store;

/// `--boinc-db`, which also reads the database that the project's config.xml names.
struct BoincDbOption {
  bool reads = false;

  void declare(cli::Command command);
  /// With a store, the project is loaded as the server that uses it last did. Even without the
  /// flag, that includes what the server read from BOINC's database.
  [[nodiscard]] Loading loading(const std::filesystem::path& project,
                                const Store* store = nullptr) const;
};

/// The project with the versions that its scheduler, be that BOINC's or ours, can send.
Project as_scheduled(Project project, const Loading& loading);

/// `--db` and `--boinc-db`, for a command that holds a project against its store.
struct StoreOptions {
  std::string database;
  BoincDbOption boinc_db;

  void declare(cli::Command command);
  /// Without `--db`, the store that `serve` keeps in the project's folder. Throws `InputError`.
  [[nodiscard]] std::string location(const std::filesystem::path& project) const;
  /// As the server loads it, and with content ids, since runs count only for the files that ran.
  [[nodiscard]] Loading loading(const std::filesystem::path& project, const Store& store) const;
  /// The same project. Its faults go to stderr. Throws `InputError`.
  [[nodiscard]] Project load(const std::filesystem::path& project, const Store& store) const;
};

/// One for each CPU, and at most eight.
unsigned usual_threads();

/// `--active-days`, which leaves out the hosts that have long been silent.
struct ActivityOption {
  std::optional<int> days;

  void declare(cli::Command command);
  [[nodiscard]] std::optional<UnixTime> heard_since() const;
};

/// The flags that say how hosts are judged.
struct JudgingOptions {
  bool boinc_exact = false;
  std::string platform;  ///< Names separated by commas, the primary one first.
  std::string project_prefs;
  std::int64_t user_id = 0;
  std::int64_t job_id = 0;
  std::int64_t batch = 0;
  std::optional<double> job_memory_mb;  ///< Only `select` has this flag.

  void declare(cli::Command command);
  [[nodiscard]] Dialect dialect() const;
};

/// The flags that say where `check` and `explain` find their classes.
struct RuleOptions {
  std::string classes;
  std::string project;

  void declare(cli::Command command);
  /// With neither flag, the stock classes. Faults go to stderr. Throws `InputError`.
  [[nodiscard]] Project load(Dialect dialect) const;
};

/// Calls `answer` with the question of each HOST. One that cannot be read is reported on stderr
/// and makes the status `bad_input`; the rest are still answered.
cli::ExitStatus for_each_host(
    const Project& project, const std::vector<std::string>& paths, const JudgingOptions& options,
    const std::function<void(const std::string& path, const Question& question)>& answer);

}  // namespace hostfit::server
