#include "probe/platform.hpp"

#include <algorithm>
#include <cstdlib>

#include "process/windows/names.hpp"
#include "support/windows/win32.hpp"

namespace hostfit::probe {
namespace {

HANDLE channel = nullptr;

bool is_full_path(std::wstring_view path) {
  return path.starts_with(L"\\\\") || path.find(L":\\") == 1;
}

/// As Khronos's loader does, so that a driver finds its own DLLs beside it and along PATH. But none
/// is taken from the folder that we were started in, which may be anybody's.
HMODULE load(std::wstring path) {
  std::ranges::replace(path, L'/', L'\\');
  SetDllDirectoryW(L"");
  return LoadLibraryExW(path.c_str(), nullptr,
                        is_full_path(path) ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
}

/// Windows gives one error for a missing DLL and for one whose own DLLs are missing.
std::string why_not_loaded(const std::string& name, DWORD error) {
  if (error == ERROR_BAD_EXE_FORMAT) return name + " is no 64-bit DLL";
  if (error != ERROR_MOD_NOT_FOUND) return name + ": " + win32::error_text(error);
  const bool exists =
      LoadLibraryExW(win32::wide(name).c_str(), nullptr, LOAD_LIBRARY_AS_DATAFILE) != nullptr;
  return name + (exists ? " needs a DLL that is missing" : " does not exist");
}

}  // namespace

const char* const opencl_loader_name = client::windows_loader;
const char* const cuda_library_name = "nvcuda.dll";
const char* const nvml_library_name = "nvml.dll";

bool open_channel() {
  const std::string number = win32::variable(client::answers_variable);
  channel = LongToHandle(std::strtol(number.c_str(), nullptr, 10));
  // Helpers that a driver starts do not get it.
  return channel != nullptr && SetHandleInformation(channel, HANDLE_FLAG_INHERIT, 0);
}

void say(std::string_view key, std::string_view value) {
  const std::string answer =
      std::string(key).append(" ").append(value.substr(0, value.find('\0'))) + '\0';
  DWORD written = 0;
  if (!WriteFile(channel, answer.data(), static_cast<DWORD>(answer.size()), &written, nullptr)) {
    leave(1);
  }
}

// Even `_Exit` lets each DLL run its exit handler.
void leave(int status) {
  TerminateProcess(GetCurrentProcess(), status);
  std::_Exit(status);
}

Library::Library(const char* name) : handle_(load(win32::wide(name))) {
  const DWORD error = GetLastError();
  if (handle_ == nullptr) error_ = why_not_loaded(name, error);
}

void* Library::address_of(const char* function) const {
  if (handle_ == nullptr) return nullptr;
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), function));
}

}  // namespace hostfit::probe
