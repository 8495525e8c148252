#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "decide/question.hpp"
#include "terminal/command_line.hpp"

// What several commands read.
namespace hostfit::server {

/// The required `--db`, which HOSTFIT_DB can give instead.
void add_database_option(cli::Command command, std::string& location);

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
