#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "protocol/messages.hpp"

namespace hostfit::client {

/// What this user's client remembers of one project, in a file that only the user can read.
/// Every change is written at once, and several clients may share the file.
class ProjectMemory {
 public:
  /// Makes the file, and this machine's host key, at the first contact. Throws `InputError`.
  ProjectMemory(const std::filesystem::path& state_folder, std::string url);

  /// Whether that project was ever reported to.
  static bool exists(const std::filesystem::path& state_folder, const std::string& url);

  /// A short name for the project's files and folders, derived from its URL.
  [[nodiscard]] std::string id() const;

  /// This machine's key or, given the `identity` of a HOST file, a lasting key for that host.
  [[nodiscard]] std::string host_key(const std::string& identity = {}) const;

  void pin_key(const std::string& public_key);
  /// The pinned key, which becomes `offered` if there was none. Empty while none was offered.
  std::string pin_first_key(const std::string& offered);

  /// Outcomes are kept until the server acknowledges them.
  [[nodiscard]] std::vector<report::TrialOutcome> outcomes(const std::string& host_key) const;
  void keep_outcome(const std::string& host_key, const report::TrialOutcome& outcome);
  void forget_outcomes(const std::string& host_key, const std::vector<std::string>& trials);

  struct Contents;

 private:
  [[nodiscard]] Contents load() const;
  void change(const std::function<void(Contents&)>& edit);

  std::string url_;
  std::filesystem::path file_;
  std::string machine_key_;
};

}  // namespace hostfit::client
