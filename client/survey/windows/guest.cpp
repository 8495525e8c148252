#include "survey/guest.hpp"

#include <array>
#include <cstdio>

#include "support/text.hpp"
#include "support/windows/win32.hpp"

namespace hostfit::client {
namespace {

/// The runtimes of Visual C++ 2005 and 2008 lie in the side-by-side store, on no search path.
bool is_side_by_side(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.ends_with("80.dll") || lower.ends_with("90.dll") || lower.ends_with("80u.dll") ||
         lower.ends_with("90u.dll") || lower == "vcomp.dll" || lower == "gdiplus.dll";
}

}  // namespace

std::string_view probe_in_slot() { return "hostfit-probe.exe"; }

// The probe runs from the job's folder, so Windows never looks in the project's for its libraries.
void settle_in_slot() {
  // The client sends this file to the project, and on Windows it leaves to the job to make it.
  std::freopen("stderr.txt", "ab", stderr);
  SetEnvironmentVariableW(L"CUDA_CACHE_PATH", win32::full_path(L"cache").c_str());
}

std::optional<bool> system_has_library(const std::string& name) {
  std::array<wchar_t, MAX_PATH> system{};
  std::array<wchar_t, MAX_PATH> windows{};
  if (GetSystemDirectoryW(system.data(), MAX_PATH) == 0 ||
      GetWindowsDirectoryW(windows.data(), MAX_PATH) == 0) {
    return std::nullopt;
  }
  const std::wstring folders = std::wstring(system.data()) + L';' + windows.data() + L';' +
                               win32::wide(win32::variable("PATH"));
  if (SearchPathW(folders.c_str(), win32::wide(name).c_str(), L".dll", 0, nullptr, nullptr) > 0) {
    return true;
  }
  return is_side_by_side(name) ? std::nullopt : std::optional(false);
}

}  // namespace hostfit::client
