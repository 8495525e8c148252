#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hostfit/plan_classes/engine.hpp"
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

  void declare(cli::Command command);
  [[nodiscard]] Dialect dialect() const;
  /// Throws `InputError` when the preferences file is bad.
  [[nodiscard]] Context context() const;
};

/// The classes of `file`, or the stock ones when it is empty. Faults go to stderr.
ClassSet load_classes(const std::string& file, Dialect dialect);

/// Reads a HOST argument and applies `--platform`. Notes go to stderr. Throws `InputError`.
Host load_host(const std::string& path, const JudgingOptions& options);

/// Calls `answer` for each HOST. One that cannot be read is reported on stderr and makes the
/// status `bad_input`; the rest are still answered.
cli::ExitStatus for_each_host(
    const std::vector<std::string>& paths, const JudgingOptions& options,
    const std::function<void(const std::string& path, const Host& host)>& answer);

}  // namespace hostfit::server
