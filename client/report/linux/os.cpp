#include "report/os.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "hostfit/common/errors.hpp"
#include "process/child.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, std::string_view action, int error = errno) {
  const std::string cause = std::generic_category().message(error);
  throw InputError({path.string(), 0, fmt::format("cannot {}: {}", action, cause)});
}

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

fs::path state_folder() {
  // By the XDG rules, a relative path does not count.
  if (const fs::path set = variable("XDG_STATE_HOME"); set.is_absolute()) return set / "hostfit";
  fs::path home = variable("HOME");
  if (home.empty()) {
    const passwd* const user = getpwuid(getuid());
    if (user == nullptr) throw InputError("there is no home folder; set XDG_STATE_HOME");
    home = user->pw_dir;
  }
  return home / ".local/state/hostfit";
}

std::string system_certificates() {
  if (const std::string_view set = variable("SSL_CERT_FILE"); !set.empty()) return std::string(set);
  for (const char* path : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch and Gentoo
           "/etc/pki/tls/certs/ca-bundle.crt",                   // Red Hat and its kin
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem",                                  // Alpine and Void
       }) {
    if (access(path, R_OK) == 0) return path;
  }
  return {};
}

bool system_allows_name(std::string_view /*name*/) { return true; }

fs::path full_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

std::uint64_t free_bytes(const fs::path& folder) { return fs::space(folder).available; }

void move_over(const fs::path& draft, const fs::path& target) { fs::rename(draft, target); }

bool make_folder(const fs::path& folder) {
  std::error_code error;
  const bool made = fs::create_directories(folder, error);
  if (error) fail(folder, "make this folder", error.value());
  return made;
}

fs::path make_scratch_folder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) fail("$TMPDIR", "use this folder", error.value());
  std::string name = fs::absolute(parent / "hostfit-run-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail(name, "make this folder");
  return name;
}

std::string_view remedy_for_start_error(int error) {
  switch (error) {
    case EACCES:
    case EPERM:
      return "Set TMPDIR to a folder from which this user may run programs, or allow that in the "
             "system's security policy.";
    case EAGAIN:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return "The machine is short of memory, processes or open files. Close other programs, or "
             "raise the limits that `ulimit -a` shows.";
    case EDQUOT:
    case EIO:
    case ENOSPC:
    case ETXTBSY:
      return "Set TMPDIR to a folder on a sound disk with room.";
    default:
      return {};
  }
}

FolderLock::FolderLock(const fs::path& folder)
    : handle_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (handle_ < 0) fail(folder, "open");
  // Some network file systems have no locks. Files are still checked, and replaced in one step.
  flock(handle_, LOCK_EX);
}

FolderLock::~FolderLock() { close(handle_); }

std::optional<std::size_t> terminal_columns() {
  constexpr std::size_t usual_width = 80;
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") return {};
  return size.ws_col > 0 ? size.ws_col : usual_width;
}

void continue_as(std::string_view program, std::vector<std::string> arguments) {
  std::string path = (own_executable().parent_path() / program).string();
  std::vector<char*> words{path.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(path.c_str(), words.data());
  fail(path, "start this part of hostfit");
}

}  // namespace hostfit::client
