#include "../os.hpp"

#include <cstdio>

#include "../script.hpp"
#include "support/windows/win32.hpp"

namespace hostfit::fake {
namespace {

/// The test puts a program that never ends beside the library.
void start_daemon() {
  std::wstring line = L'"' + win32::wide(own_path()) + L".exe\" hang";
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION started{};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, DETACHED_PROCESS, nullptr,
                     nullptr, &startup, &started)) {
    note(".pids", std::to_string(started.dwProcessId));
  }
}

}  // namespace

std::string own_path() {
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<const wchar_t*>(&start_daemon), &library);
  std::array<wchar_t, 4096> path{};
  GetModuleFileNameW(library, path.data(), DWORD{path.size()});
  return win32::narrow(path.data());
}

bool has_company() { return win32::variable("OCL_ICD_FILENAMES").find(';') != std::string::npos; }

void misbehave(std::string_view action) {
  if (action == "crash") RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, nullptr);
  if (action == "exit") ExitProcess(0);
  if (action == "print") std::puts("{ <noise>");
  if (action == "daemon") start_daemon();
  if (action != "hang") return;
  note(".pids", std::to_string(GetCurrentProcessId()));
  Sleep(INFINITE);
}

}  // namespace hostfit::fake
