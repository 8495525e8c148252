#include "process/child.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "process/windows/job.hpp"
#include "process/windows/names.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

struct Fault {
  std::uint32_t status;
  std::string_view name;
};

constexpr auto faults = std::to_array<Fault>({
    {0x80000003, "breakpoint"},
    {0xc0000005, "access violation"},
    {0xc000001d, "illegal instruction"},
    {0xc000007b, "a DLL is of the wrong kind"},
    {0xc0000094, "division by zero"},
    {0xc00000fd, "stack overflow"},
    {0xc0000135, "a DLL is missing"},
    {0xc0000139, "a DLL lacks a function"},
    {0xc0000374, "heap corruption"},
    {0xc0000409, "fail-fast"},
});

/// A process that dies of an exception has the exception's code for its exit status.
bool is_crash(std::uint32_t status) {
  constexpr std::uint32_t system_error = 0xc0;
  constexpr std::uint32_t uncaught_throw = 0xe06d7363;
  return status >> 24U == system_error || status == EXCEPTION_BREAKPOINT ||
         status == uncaught_throw;
}

/// A pipe from the child, and what has come down it.
class Pipe {
 public:
  enum class Keep { first, last };

  explicit Pipe(Keep keep) : keep_(keep) {
    SECURITY_ATTRIBUTES inheritable{.nLength = sizeof inheritable, .bInheritHandle = TRUE};
    HANDLE ours = nullptr;
    HANDLE theirs = nullptr;
    if (!CreatePipe(&ours, &theirs, &inheritable, max_child_output)) return;
    ours_ = win32::Handle(ours);
    theirs_ = win32::Handle(theirs);
  }

  [[nodiscard]] HANDLE far_end() const { return theirs_.get(); }

  /// Takes what is waiting, and never blocks. False when there was nothing.
  bool drain() {
    DWORD count = 0;
    if (!PeekNamedPipe(ours_.get(), nullptr, 0, nullptr, &count, nullptr) || count == 0) {
      return false;
    }
    std::string chunk(std::min<std::size_t>(count, max_child_output), '\0');
    if (!ReadFile(ours_.get(), chunk.data(), static_cast<DWORD>(chunk.size()), &count, nullptr)) {
      return false;
    }
    const std::size_t before = text.size();
    text.append(chunk, 0, count);
    if (text.size() > max_child_output) {
      text.erase(keep_ == Keep::first ? max_child_output : 0, text.size() - max_child_output);
    }
    return text.size() > before;
  }

  std::string text;

 private:
  Keep keep_;
  win32::Handle ours_;
  win32::Handle theirs_;
};

struct Pipes {
  Pipe out{Pipe::Keep::last};
  Pipe err{Pipe::Keep::last};
  Pipe answers{Pipe::Keep::first};

  /// Whether there was a new answer.
  bool drain() {
    out.drain();
    err.drain();
    return answers.drain();
  }
};

/// Windows wants the entries sorted, and ignores the case of their names.
std::wstring environment_of(const decltype(ChildSpec::environment)& changes) {
  std::vector<std::wstring> entries;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const std::string name = win32::narrow({entry, std::wcscspn(entry, L"=")});
    const auto changes_it = [&](const auto& change) { return equals_any_case(change.first, name); };
    if (std::ranges::none_of(changes, changes_it)) entries.emplace_back(entry);
  }
  FreeEnvironmentStringsW(block);
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(win32::wide(name + '=' + *value));
  }
  std::ranges::sort(entries, [](const std::wstring& a, const std::wstring& b) {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  });
  std::wstring joined;
  for (const std::wstring& entry : entries) joined += entry + L'\0';
  return joined + L'\0';
}

Job start(const ChildSpec& spec, const Pipes& pipes) {
  const win32::Handle nothing = open_null_device();
  HANDLE answers = spec.answers ? pipes.answers.far_end() : nullptr;
  auto changes = spec.environment;
  if (spec.answers) changes[answers_variable] = std::to_string(HandleToLong(answers));
  return Job({.program = spec.program,
              .arguments = join_arguments(spec.arguments),
              .environment = environment_of(changes),
              .folder = spec.folder,
              .streams = {nothing.get(), pipes.out.far_end(), pipes.err.far_end()},
              .extra = answers,
              // Or Ctrl+C could end it a moment before us, and be recorded as its crash.
              .flags = CREATE_NEW_PROCESS_GROUP});
}

/// False when the time ran out first. Anonymous pipes cannot be waited on, so they are made roomy
/// and emptied at intervals. The end of the process is noticed at once.
bool wait_for(const Job& job, const ChildSpec& spec, Pipes& pipes) {
  constexpr DWORD interval_ms = 20;
  auto since = Clock::now();
  while (WaitForSingleObject(job.process(), interval_ms) == WAIT_TIMEOUT) {
    if (pipes.drain() && spec.answers_restart_clock) since = Clock::now();
    if (Clock::now() - since >= spec.time_limit) return false;
  }
  return true;
}

ChildResult run_to_end(const ChildSpec& spec) {
  const auto began = Clock::now();
  Pipes pipes;
  const Job job = start(spec, pipes);
  if (job.error() != 0) return {.code = static_cast<int>(job.error())};
  const bool in_time = wait_for(job, spec, pipes);
  job.end();
  pipes.drain();
  const Ending ending = is_crash(job.exit_code()) ? Ending::crashed : Ending::exited;
  return {.ending = in_time ? ending : Ending::timed_out,
          .code = job.exit_code(),
          .out = std::move(pipes.out.text),
          .err = std::move(pipes.err.text),
          .answers = std::move(pipes.answers.text),
          .elapsed = Clock::now() - began,
          .cpu_time = Seconds(job.cpu_seconds())};
}

}  // namespace

ChildResult run_child(const ChildSpec& spec) {
  ChildResult result = run_to_end(spec);
  std::error_code ignored;
  for (const fs::path& path : spec.scratch) fs::remove(path, ignored);
  return result;
}

std::string describe_ending(const ChildResult& result) {
  const auto status = static_cast<std::uint32_t>(result.code);
  switch (result.ending) {
    case Ending::exited:
      return fmt::format("exited with status {}", result.code);
    case Ending::crashed: {
      const auto* fault = std::ranges::find(faults, status, &Fault::status);
      return fmt::format("crashed ({:#x}: {})", status,
                         fault != faults.end() ? fault->name : "unhandled exception");
    }
    case Ending::timed_out:
      return "ran out of time";
    default:
      return "could not start: " + win32::error_text(status);
  }
}

int status_of_crash(int code) { return code; }

fs::path own_executable() {
  constexpr DWORD longest = 32'767;
  std::wstring path(longest, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), longest));
  return path;
}

}  // namespace hostfit::client
