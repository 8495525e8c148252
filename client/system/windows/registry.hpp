#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/windows/win32.hpp"

namespace hostfit::client::windows {

/// A key that is open for reading. One that does not exist is empty.
class RegistryKey {
 public:
  RegistryKey(HKEY parent, std::string_view path);
  /// Takes over a key that is already open.
  explicit RegistryKey(HKEY key) : key_(key) {}
  RegistryKey(const RegistryKey&) = delete;
  RegistryKey& operator=(const RegistryKey&) = delete;
  ~RegistryKey();

  [[nodiscard]] RegistryKey open(std::string_view path) const { return {key_, path}; }
  [[nodiscard]] std::vector<std::string> key_names() const;
  [[nodiscard]] std::vector<std::string> value_names() const;
  /// A string, or the first of a list of strings.
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::optional<DWORD> number(std::string_view name) const;

 private:
  HKEY key_ = nullptr;
};

}  // namespace hostfit::client::windows
