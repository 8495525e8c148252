#include "report/os.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "hostfit/common/errors.hpp"
#include "process/child.hpp"
#include "process/windows/job.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, std::string_view action,
                       DWORD error = GetLastError()) {
  throw InputError(
      {path.string(), 0, fmt::format("cannot {}: {}", action, win32::error_text(error))});
}

/// Whatever its ending, such a name opens a device in every folder.
bool names_a_device(std::string_view name) {
  const std::string stem = to_lower(trim(name.substr(0, name.find('.'))));
  if (contains_word("con prn aux nul conin$ conout$", stem)) return true;
  return (stem.starts_with("com") || stem.starts_with("lpt")) &&
         contains_word("0 1 2 3 4 5 6 7 8 9 ¹ ² ³", stem.substr(3));
}

}  // namespace

fs::path state_folder() {
  // Not the roaming profile: a host key belongs to one machine.
  const fs::path local = win32::variable("LOCALAPPDATA");
  if (local.empty()) throw InputError("there is no folder for this user's data; set LOCALAPPDATA");
  return local / "hostfit";
}

std::string system_certificates() { return {}; }

// A colon would open a stream of another file, and Windows drops dots and spaces from the end.
bool system_allows_name(std::string_view name) {
  return name.find_first_of("<>:\"|?*") == std::string_view::npos && !name.ends_with('.') &&
         !name.ends_with(' ') && !names_a_device(name);
}

fs::path full_path(const fs::path& path) { return win32::full_path(path); }

std::uint64_t free_bytes(const fs::path& folder) {
  ULARGE_INTEGER available{};
  // A share's name must end with a backslash.
  const fs::path inside = folder / "";
  if (!GetDiskFreeSpaceExW(inside.c_str(), &available, nullptr, nullptr)) fail(folder, "measure");
  return available.QuadPart;
}

void move_over(const fs::path& draft, const fs::path& target) {
  if (!win32::move_over(draft.c_str(), target.c_str())) fail(target, "write");
}

bool make_folder(const fs::path& folder) {
  std::error_code error;
  const bool made = fs::create_directories(folder, error);
  if (error) throw InputError({folder.string(), 0, "cannot make this folder: " + error.message()});
  return made;
}

// The temporary folder is the user's own.
fs::path make_scratch_folder() {
  for (ULONGLONG number = GetTickCount64();; ++number) {
    fs::path folder = fs::temp_directory_path() / fmt::format("hostfit-run-{:x}", number);
    if (CreateDirectoryW(folder.c_str(), nullptr)) return folder;
    if (GetLastError() != ERROR_ALREADY_EXISTS) fail(folder, "make this folder");
  }
}

std::string_view remedy_for_start_error(int error) {
  // MinGW's headers lack these.
  constexpr int virus_infected = 225;
  constexpr int virus_deleted = 226;
  constexpr int blocked_by_application_control = 4551;
  switch (error) {
    case ERROR_ACCESS_DENIED:
    case ERROR_ACCESS_DISABLED_BY_POLICY:
    case ERROR_SHARING_VIOLATION:
    case virus_deleted:
    case virus_infected:
    case blocked_by_application_control:
      return "A virus scanner or a policy stops programs in the temporary folder. Allow this one, "
             "or set TMP to a folder from which programs may run.";
    case ERROR_COMMITMENT_LIMIT:
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_NO_SYSTEM_RESOURCES:
    case ERROR_OUTOFMEMORY:
      return "The machine is short of memory. Close other programs.";
    case ERROR_DISK_FULL:
      return "Make room on the disk.";
    default:
      return {};
  }
}

// The lock is a file that cannot be opened twice, and that vanishes when its holder does.
FolderLock::FolderLock(const fs::path& folder) {
  constexpr DWORD pause_ms = 50;
  // A file that is just vanishing denies access too.
  int denials_left = 20;
  while (true) {
    HANDLE file = CreateFileW((folder / ".hostfit-lock").c_str(), GENERIC_WRITE, 0, nullptr,
                              OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    handle_ = HandleToLong(file);
    if (file != INVALID_HANDLE_VALUE) return;
    const DWORD error = GetLastError();
    const bool held =
        error == ERROR_SHARING_VIOLATION || (error == ERROR_ACCESS_DENIED && denials_left-- > 0);
    if (!held) fail(folder, "write in this folder", error);
    Sleep(pause_ms);
  }
}

FolderLock::~FolderLock() { CloseHandle(LongToHandle(handle_)); }

std::optional<std::size_t> terminal_columns() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  DWORD mode = 0;
  const bool can_redraw = GetConsoleScreenBufferInfo(console, &screen) &&
                          GetConsoleMode(console, &mode) &&
                          SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  if (!can_redraw) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// Windows cannot replace a process, so this one waits, and takes the other along if it is ended.
// NOLINTNEXTLINE(performance-unnecessary-value-param): Linux's version needs a copy.
void continue_as(std::string_view program, std::vector<std::string> arguments) {
  const fs::path path = own_executable().parent_path() / fmt::format("{}.exe", program);
  const Job job({.program = path, .arguments = join_arguments(arguments)});
  if (job.error() != 0) fail(path, "start this part of hostfit", job.error());
  WaitForSingleObject(job.process(), INFINITE);
  std::exit(job.exit_code());
}

}  // namespace hostfit::client
