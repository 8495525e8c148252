#include "process/windows/job.hpp"

#include <algorithm>

namespace hostfit::client {
namespace {

/// NtSuspendProcess or NtResumeProcess, which every Windows has, and no header declares.
void call_on_process(const char* function, HANDLE process) {
  using Call = LONG WINAPI(HANDLE);
  Call* const call = win32::function_in<Call>(GetModuleHandleW(L"ntdll.dll"), function);
  if (call != nullptr) call(process);
}

/// Backslashes are special only before a quote, where they must be doubled.
std::wstring quoted(const std::wstring& word) {
  if (!word.empty() && word.find_first_of(L" \t\n\v\"") == std::wstring::npos) return word;
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : word) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L'"';
}

bool is_batch_file(const std::wstring& program) {
  const std::wstring ending = program.substr(program.rfind(L'.') + 1);
  return _wcsicmp(ending.c_str(), L"bat") == 0 || _wcsicmp(ending.c_str(), L"cmd") == 0;
}

win32::Handle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  if (handle == INVALID_HANDLE_VALUE) return {};
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                  DUPLICATE_SAME_ACCESS);
  return win32::Handle(copy);
}

class Attributes {
 public:
  explicit Attributes(DWORD count) {
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, count, 0, &size);
    room_.resize(size);
    InitializeProcThreadAttributeList(get(), count, 0, &size);
  }
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;
  ~Attributes() { DeleteProcThreadAttributeList(get()); }

  /// `handles` must outlive the object.
  bool set(DWORD_PTR attribute, std::vector<HANDLE>& handles) {
    return handles.empty() ||
           UpdateProcThreadAttribute(get(), 0, attribute, static_cast<void*>(handles.data()),
                                     handles.size() * sizeof(HANDLE), nullptr, nullptr);
  }
  LPPROC_THREAD_ATTRIBUTE_LIST get() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room_.data());
  }

 private:
  std::vector<char> room_;
};

}  // namespace

win32::Handle open_null_device() {
  return win32::Handle(CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE,
                                   FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0,
                                   nullptr));
}

std::wstring join_arguments(const std::vector<std::string>& words) {
  std::wstring line;
  for (const std::string& word : words) line += L' ' + quoted(win32::wide(word));
  return line;
}

Job::Job(const JobSpec& spec) : job_(CreateJobObjectW(nullptr, nullptr)), error_(start(spec)) {}

DWORD Job::start(const JobSpec& spec) {
  const std::wstring program = win32::full_path(spec.program);
  // Windows hands a batch file to cmd.exe, which would take such arguments for more commands.
  const bool is_batch = is_batch_file(program);
  if (is_batch && spec.arguments.find_first_of(L"&|<>^%!()\r\n") != std::wstring::npos) {
    return ERROR_BAD_ARGUMENTS;
  }
  // And it keeps the line's quotes from cmd.exe only if it finds the file in the line itself.
  const wchar_t* const named_apart = is_batch ? nullptr : program.c_str();
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;

  const std::array streams{inheritable_copy(spec.streams[0]), inheritable_copy(spec.streams[1]),
                           inheritable_copy(spec.streams[2])};
  // Naming them keeps one thread's child from inheriting the pipes of another's.
  std::vector handles{streams[0].get(), streams[1].get(), streams[2].get(), spec.extra};
  std::erase(handles, nullptr);
  Attributes attributes(1);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                         .dwFlags = STARTF_USESTDHANDLES,
                                         .hStdInput = streams[0].get(),
                                         .hStdOutput = streams[1].get(),
                                         .hStdError = streams[2].get()},
                         .lpAttributeList = attributes.get()};

  std::wstring line = L'"' + program + L'"' + spec.arguments;
  std::wstring environment = spec.environment;
  PROCESS_INFORMATION started{};
  const bool done =
      job_ &&
      SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits,
                              sizeof limits) &&
      attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles) &&
      CreateProcessW(
          named_apart, line.data(), nullptr, nullptr, !handles.empty(),
          spec.flags | CREATE_SUSPENDED | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT,
          environment.empty() ? nullptr : environment.data(),
          spec.folder.empty() ? nullptr : spec.folder.c_str(), &startup.StartupInfo, &started);
  if (!done) return GetLastError();
  // It joins the job before it runs, so that nothing escapes. Only Windows 10 can do that in one
  // step. Windows 7 refuses it when we are in a job ourselves, and the process then runs alone.
  AssignProcessToJobObject(job_.get(), started.hProcess);
  ResumeThread(started.hThread);
  CloseHandle(started.hThread);
  process_ = win32::Handle(started.hProcess);
  return 0;
}

int Job::exit_code() const {
  DWORD code = 1;
  GetExitCodeProcess(process_.get(), &code);
  return static_cast<int>(code);
}

JOBOBJECT_BASIC_ACCOUNTING_INFORMATION Job::accounts() const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION sums{};
  QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &sums, sizeof sums,
                            nullptr);
  return sums;
}

double Job::cpu_seconds() const {
  const JOBOBJECT_BASIC_ACCOUNTING_INFORMATION sums = accounts();
  return static_cast<double>(sums.TotalUserTime.QuadPart + sums.TotalKernelTime.QuadPart) / 1e7;
}

void Job::suspend() {
  if (!suspended_.empty()) return;
  constexpr std::size_t most = 1024;
  std::vector<ULONG_PTR> room(most + 1);
  QueryInformationJobObject(job_.get(), JobObjectBasicProcessIdList, room.data(),
                            static_cast<DWORD>(room.size() * sizeof(ULONG_PTR)), nullptr);
  // The ids follow two counts, which share the first place.
  std::vector<ULONG_PTR> ids(room.begin() + 1, room.end());
  std::erase(ids, ULONG_PTR{0});
  if (ids.empty()) ids.push_back(GetProcessId(process_.get()));
  for (const ULONG_PTR id : ids) {
    win32::Handle process(OpenProcess(PROCESS_SUSPEND_RESUME, FALSE, static_cast<DWORD>(id)));
    if (!process) continue;
    call_on_process("NtSuspendProcess", process.get());
    suspended_.push_back(std::move(process));
  }
}

void Job::resume() {
  for (const win32::Handle& process : suspended_) call_on_process("NtResumeProcess", process.get());
  suspended_.clear();
}

// Its files cannot be removed until it has gone. One that is stuck in a kernel driver never goes.
void Job::end() const {
  constexpr DWORD grace_ms = 3000;
  const ULONGLONG deadline = GetTickCount64() + grace_ms;
  TerminateJobObject(job_.get(), 1);
  TerminateProcess(process_.get(), 1);
  WaitForSingleObject(process_.get(), grace_ms);
  while (accounts().ActiveProcesses > 0 && GetTickCount64() < deadline) Sleep(1);
}

}  // namespace hostfit::client
