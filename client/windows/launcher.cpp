// Runs an ordinary program as a job of a stock BOINC client: it makes the finish file, passes on
// the client's orders, and ends the program at its time limit or with the client. On other systems
// a shell script does this.
#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>

#include "process/windows/job.hpp"
#include "protocol/launching.hpp"
#include "windows/boinc_slot.hpp"
// After windows.h, which the line above brings.
#include <tlhelp32.h>

namespace hostfit::client {
namespace {

constexpr int status_not_started = 126;
// BOINC's own numbers.
constexpr int status_aborted = 194;
constexpr int status_timed_out = 197;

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

enum class Ending { finished, timed_out, quit, aborted };

/// Time counts against the limit only while the program is not suspended.
Ending supervise(Job& job, const win32::Handle& client, DWORD seconds) {
  constexpr DWORD pause_ms = 100;
  const std::array watched{job.process(), client.get()};
  Orders orders;
  bool runs = true;
  for (ULONGLONG used_ms = 0; used_ms < ULONGLONG{seconds} * 1000;) {
    const ULONGLONG before = GetTickCount64();
    const DWORD event = WaitForMultipleObjects(client ? 2 : 1, watched.data(), FALSE, pause_ms);
    if (event != WAIT_TIMEOUT) return event == WAIT_OBJECT_0 ? Ending::finished : Ending::quit;
    // A longer gap is the machine's sleep.
    if (runs) used_ms += std::min<ULONGLONG>(GetTickCount64() - before, 1000);
    const Orders::Order order = orders.take();
    if (order == Orders::Order::quit) return Ending::quit;
    if (order == Orders::Order::abort) return Ending::aborted;
    if (order == Orders::Order::none) continue;
    runs = order == Orders::Order::resume;
    if (runs) {
      job.resume();
    } else {
      job.suspend();
    }
  }
  return Ending::timed_out;
}

int launch() {
  const std::optional<Task> task = read_task();
  if (!task) {
    std::fputs("hostfit-launcher is started by a BOINC client, in the folder of a job.\n", stderr);
    return 2;
  }
  if (task->program.empty()) {
    return fail(launching::status_unverified,
                std::string(launching::unverified_message) +
                    "; if the version was changed, it needs a new number");
  }
  const win32::Handle client = parent_process();
  const win32::Handle nothing = open_null_device();
  Job job({.program = task->program,
           .arguments = std::wstring(own_arguments()),
           .streams = {nothing.get(), nothing.get(), error_log()},
           .flags = CREATE_NO_WINDOW});
  if (job.error() != 0) {
    return fail(status_not_started, "cannot start " + win32::narrow(task->program) + ": " +
                                        win32::error_text(job.error()));
  }

  const Ending ending = supervise(job, client, task->seconds);
  job.end();  // The client clears the slot as soon as we are gone.
  if (ending == Ending::timed_out) {
    return fail(status_timed_out,
                "the trial was ended at its time limit of " + std::to_string(task->seconds) + " s");
  }
  if (ending == Ending::aborted) return status_aborted;
  // Without the finish file, the client starts the job again later.
  if (ending == Ending::quit) return 0;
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
