#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/linux/rooted.hpp"

namespace hostfit::client {

/// The [Service] section of a system unit, with its drop-in files applied. It is read from the
/// files, which any user may do, whether or not systemd runs.
class SystemdUnit {
 public:
  /// Nothing when the unit is not installed, or is masked.
  static std::optional<SystemdUnit> load(const Root& root, std::string_view name);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Every assignment since the last empty one, which clears a list.
  [[nodiscard]] std::vector<std::string> values(std::string_view key) const;
  [[nodiscard]] std::string last(std::string_view key) const;
  /// The words of all its values, without their quotes.
  [[nodiscard]] std::vector<std::string> words(std::string_view key) const;

 private:
  void apply(std::string_view text);

  std::string name_;
  std::map<std::string, std::vector<std::string>, std::less<>> settings_;
};

}  // namespace hostfit::client
