#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Answers that take a search. Only the result is recorded: the way there leads through mount
// tables and control groups, whose paths name users and containers.
namespace hostfit::client {

using Answer = std::optional<std::string>;

/// The folder that stands for "/".
class Root {
 public:
  explicit Root(const std::filesystem::path& folder)
      : prefix_(folder == "/" ? "" : folder.string()) {}

  [[nodiscard]] std::string at(std::string_view path) const {
    return path.starts_with('/') ? prefix_ + std::string(path) : std::string(path);
  }
  [[nodiscard]] Answer read(std::string_view path) const;
  /// The paths that match a shell pattern, sorted.
  [[nodiscard]] std::vector<std::string> matches(const std::string& pattern) const;

 private:
  std::string prefix_;
};

Answer read_cgroup_chain(const Root& root, const std::string& file);
Answer find_library(const Root& root, const std::string& pattern);
Answer find_program(const Root& root, const std::string& program);
Answer program_version(const Root& root, const std::string& program);
Answer engine_fault(const Root& root, const std::string& program);
Answer package_version(const Root& root, const std::string& package);
Answer look_up_pci_name(const Root& root, const std::string& ids);

}  // namespace hostfit::client
