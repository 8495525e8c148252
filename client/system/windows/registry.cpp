#include "system/windows/registry.hpp"

namespace hostfit::client::windows {
namespace {

/// In characters, as the registry limits a value's name.
constexpr DWORD longest = 16'384;

template <class Enumerate>
std::vector<std::string> names_in(HKEY key, Enumerate enumerate) {
  std::vector<std::string> names;
  std::wstring name(longest, L'\0');
  for (DWORD index = 0;; ++index) {
    DWORD length = longest;
    const LSTATUS status =
        enumerate(key, index, name.data(), &length, nullptr, nullptr, nullptr, nullptr);
    if (status != ERROR_SUCCESS) return names;
    names.push_back(win32::narrow({name.data(), length}));
  }
}

}  // namespace

RegistryKey::RegistryKey(HKEY parent, std::string_view path) {
  if (RegOpenKeyExW(parent, win32::wide(path).c_str(), 0, KEY_READ, &key_) != ERROR_SUCCESS) {
    key_ = nullptr;
  }
}

RegistryKey::~RegistryKey() { RegCloseKey(key_); }

std::vector<std::string> RegistryKey::key_names() const { return names_in(key_, RegEnumKeyExW); }

std::vector<std::string> RegistryKey::value_names() const { return names_in(key_, RegEnumValueW); }

std::optional<std::string> RegistryKey::text(std::string_view name) const {
  std::wstring value(longest, L'\0');
  DWORD size = longest;
  const LSTATUS status =
      RegGetValueW(key_, nullptr, win32::wide(name).c_str(), RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ,
                   nullptr, value.data(), &size);
  if (status != ERROR_SUCCESS) return std::nullopt;
  return win32::narrow(value.substr(0, value.find(L'\0')));
}

std::optional<DWORD> RegistryKey::number(std::string_view name) const {
  DWORD value = 0;
  DWORD size = sizeof value;
  const LSTATUS status = RegGetValueW(key_, nullptr, win32::wide(name).c_str(), RRF_RT_REG_DWORD,
                                      nullptr, &value, &size);
  return status == ERROR_SUCCESS ? std::optional(value) : std::nullopt;
}

}  // namespace hostfit::client::windows
