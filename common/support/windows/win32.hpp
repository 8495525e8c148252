#pragma once

#include <windows.h>

#include <array>
#include <string>
#include <string_view>
#include <utility>

// Windows's interfaces in our terms. Text is UTF-8 everywhere but in the calls themselves.
// All is inline, for the probe and the launcher link no library of ours.
namespace hostfit::win32 {

inline std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    result.data(), static_cast<int>(result.size())));
  return result;
}

inline std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    result.data(), static_cast<int>(result.size()), nullptr,
                                    nullptr));
  return result;
}

/// Windows's words for an error, in the user's language, without the full stop.
inline std::string error_text(DWORD error = GetLastError()) {
  std::array<wchar_t, 512> words{};
  FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, error, 0, words.data(), static_cast<DWORD>(words.size()), nullptr);
  const std::string text = narrow(words.data());
  return text.substr(0, text.find_last_not_of(". \r\n") + 1) + " (error " + std::to_string(error) +
         ")";
}

/// Empty when the variable is unset, or set to nothing.
inline std::string variable(std::string_view name) {
  constexpr DWORD longest = 32'767;
  std::wstring value(longest, L'\0');
  value.resize(GetEnvironmentVariableW(wide(name).c_str(), value.data(), longest));
  return narrow(value);
}

/// MinGW's `std::filesystem` would take a share's path for a folder of the current drive.
inline std::wstring full_path(const std::wstring& path) {
  std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(
      GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
  return full;
}

/// Renames a file over another. Neither may be open, so it waits a little for whoever looks at one,
/// as a virus scanner does at each new file.
inline bool move_over(const wchar_t* from, const wchar_t* to) {
  constexpr DWORD pause_ms = 50;
  for (int pauses_left = 60; !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING); --pauses_left) {
    const DWORD error = GetLastError();
    const bool may_be_held = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
    if (!may_be_held || pauses_left == 0) return false;
    Sleep(pause_ms);
  }
  return true;
}

/// Null when the library lacks it.
template <class Function>
Function* function_in(HMODULE library, const char* name) {
  using AnyFunction = void (*)();
  return reinterpret_cast<Function*>(reinterpret_cast<AnyFunction>(GetProcAddress(library, name)));
}

/// Closes a handle. Both of Windows's ways to say "no handle" become null.
class Handle {
 public:
  Handle() = default;
  explicit Handle(HANDLE handle) : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
  Handle(Handle&& other) noexcept : handle_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() {
    if (handle_ != nullptr) CloseHandle(handle_);
  }

  [[nodiscard]] HANDLE get() const { return handle_; }
  HANDLE release() { return std::exchange(handle_, nullptr); }
  explicit operator bool() const { return handle_ != nullptr; }

 private:
  HANDLE handle_ = nullptr;
};

}  // namespace hostfit::win32
