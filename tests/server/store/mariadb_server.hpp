#pragma once

#include <memory>
#include <string>

#include "harness/process.hpp"

namespace hostfit::test {

/// A real MariaDB in a temporary folder, reached through a socket there.
/// It takes seconds to set up, so give a suite that uses it ONE_PROCESS.
class MariadbServer {
 public:
  /// Of the user in each URL.
  static constexpr std::string_view password = "s3cret@pass:word";

  /// Started on first use, and stopped when the program ends.
  static MariadbServer& shared();

  /// The URL of a new, empty database.
  std::string new_database();

  /// Kills the server, as a crash would.
  void stop();
  /// Returns once the server answers.
  void start(const std::vector<std::string>& options = {});
  /// Stops it in good order, and starts it with these options until the next start.
  void restart(const std::vector<std::string>& options = {});
  /// Restarts it with its data file held at the present size, until the next start.
  void restart_without_room();
  /// While frozen, it takes connections and answers nothing.
  void freeze();
  void thaw();
  /// Since it last started.
  [[nodiscard]] double cpu_seconds() const;

 private:
  MariadbServer();
  [[nodiscard]] std::vector<std::string> with_options(std::vector<std::string> command) const;
  [[nodiscard]] std::string socket() const { return folder_ / "socket"; }

  TempDir folder_;
  std::unique_ptr<Process> process_;
  int databases_ = 0;
};

}  // namespace hostfit::test
