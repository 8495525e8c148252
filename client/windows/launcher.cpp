// Runs an ordinary program as a job of a stock BOINC client: it makes the finish file, and ends
// the program at its time limit or with the client. On other systems a shell script does this.
#include <array>
#include <cstdio>
#include <optional>

#include "process/windows/job.hpp"
// After windows.h, which the line above brings.
#include <tlhelp32.h>

namespace hostfit::client {
namespace {

constexpr int status_not_started = 126;
constexpr int status_timed_out = 197;  ///< BOINC's own number for it.

struct Task {
  std::wstring program;
  DWORD seconds = 0;
};

/// The file hostfit_program.SECONDS holds "<soft_link>PATH</soft_link>".
std::optional<Task> read_task() {
  WIN32_FIND_DATAW link{};
  HANDLE search = FindFirstFileW(L"hostfit_program.*", &link);
  if (search == INVALID_HANDLE_VALUE) return std::nullopt;
  FindClose(search);
  const win32::Handle file(CreateFileW(link.cFileName, GENERIC_READ, FILE_SHARE_READ, nullptr,
                                       OPEN_EXISTING, 0, nullptr));
  std::string text(4096, '\0');
  DWORD length = 0;
  ReadFile(file.get(), text.data(), static_cast<DWORD>(text.size()), &length, nullptr);
  text.resize(length);
  text = text.substr(text.find('>') + 1);
  text = text.substr(0, text.find('<'));

  // The copy in the job's own folder finds its DLLs beside it.
  std::wstring program = win32::wide(".\\" + text.substr(text.find_last_of("/\\") + 1));
  if (GetFileAttributesW(program.c_str()) == INVALID_FILE_ATTRIBUTES) program = win32::wide(text);
  const std::wstring name = link.cFileName;
  return Task{program, std::wcstoul(name.substr(name.rfind(L'.') + 1).c_str(), nullptr, 10)};
}

/// Our command line after our own name, so that the program reads it just as the client wrote it.
std::wstring_view own_arguments() {
  const std::wstring_view line = GetCommandLineW();
  const std::size_t name_end = line.starts_with(L'"') ? line.find(L'"', 1) : 0;
  return line.substr(std::min(line.find_first_of(L" \t", name_end), line.size()));
}

/// Null when we may not watch it.
win32::Handle parent_process() {
  const win32::Handle all(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{.dwSize = sizeof entry};
  for (BOOL more = Process32FirstW(all.get(), &entry); more;
       more = Process32NextW(all.get(), &entry)) {
    if (entry.th32ProcessID != GetCurrentProcessId()) continue;
    return win32::Handle(OpenProcess(SYNCHRONIZE, FALSE, entry.th32ParentProcessID));
  }
  return {};
}

/// The client sends this file to the project. On Windows it leaves to the app to make it.
HANDLE error_log() {
  static const win32::Handle file(CreateFileW(L"stderr.txt", FILE_APPEND_DATA,
                                              FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                              OPEN_ALWAYS, 0, nullptr));
  return file.get();
}

int fail(int status, const std::string& message) {
  const std::string line = "hostfit: " + message + '\n';
  DWORD written = 0;
  WriteFile(error_log(), line.data(), static_cast<DWORD>(line.size()), &written, nullptr);
  return status;
}

int launch() {
  const std::optional<Task> task = read_task();
  if (!task) {
    std::fputs("hostfit-launcher is started by a BOINC client, in the folder of a job.\n", stderr);
    return 2;
  }
  const win32::Handle client = parent_process();
  const win32::Handle nothing = open_null_device();
  const Job job({.program = task->program,
                 .arguments = std::wstring(own_arguments()),
                 .streams = {nothing.get(), nothing.get(), error_log()},
                 .flags = CREATE_NO_WINDOW});
  if (job.error() != 0) {
    return fail(status_not_started, "cannot start " + win32::narrow(task->program) + ": " +
                                        win32::error_text(job.error()));
  }

  const std::array watched{job.process(), client.get()};
  const DWORD event =
      WaitForMultipleObjects(client ? 2 : 1, watched.data(), FALSE, task->seconds * 1000);
  job.end();  // The client clears the slot as soon as we are gone.
  if (event == WAIT_TIMEOUT) {
    return fail(status_timed_out,
                "the trial was ended at its time limit of " + std::to_string(task->seconds) + " s");
  }
  if (event != WAIT_OBJECT_0) return fail(1, "the trial was ended with the BOINC client");
  if (job.exit_code() == 0) {
    const win32::Handle finish_file(
        CreateFileW(L"boinc_finish_called", GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS, 0, nullptr));
  }
  return job.exit_code();
}

}  // namespace
}  // namespace hostfit::client

int main() {  // NOLINT(bugprone-exception-escape): the client reports a crash.
  return hostfit::client::launch();
}
