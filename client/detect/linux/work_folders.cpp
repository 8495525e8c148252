#include "detect/work_folders.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace hostfit::client {

namespace fs = std::filesystem;

namespace {

fs::path nearest_existing(const fs::path& folder) {
  std::error_code ignored;
  fs::path path = fs::absolute(folder, ignored);
  while (path.has_relative_path() && !fs::exists(path, ignored)) path = path.parent_path();
  return path;
}

fs::path temporary_folder() {
  const char* const named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

}  // namespace

std::optional<CauseKind> fault_of_folder(const fs::path& folder) {
  constexpr std::uint64_t least_room = std::uint64_t{1} << 20U;
  // The slash makes a file in the folder's place fail too.
  const fs::path path = nearest_existing(folder) / "";
  if (access(path.c_str(), W_OK | X_OK) != 0) return CauseKind::folder_not_writable;
  struct statvfs disk{};
  if (statvfs(path.c_str(), &disk) != 0) return std::nullopt;
  if ((disk.f_flag & ST_NOEXEC) != 0) return CauseKind::folder_forbids_programs;
  // A file system without a fixed size gives zeros.
  const std::uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
  const bool full = (disk.f_blocks > 0 && blocks * disk.f_frsize < least_room) ||
                    (disk.f_files > 0 && disk.f_favail == 0);
  return full ? std::optional(CauseKind::folder_full) : std::nullopt;
}

std::vector<Cause> faulty_work_folders() {
  std::vector<Cause> causes;
  const KernelCache cache = pocl_cache();
  if (const std::optional<CauseKind> fault = fault_of_folder(cache.folder)) {
    // The fault is that of the folder which exists, unless that is far above the one wanted.
    const fs::path existing = nearest_existing(cache.folder);
    const fs::path& blamed = existing.has_relative_path() ? existing : cache.folder;
    causes.push_back({.kind = *fault, .subject = blamed, .variable = cache.variable});
  }
  // No driver makes this one where it is missing.
  const fs::path temporary = temporary_folder();
  std::error_code ignored;
  const std::optional<CauseKind> fault =
      fs::exists(temporary, ignored) ? fault_of_folder(temporary) : CauseKind::folder_not_writable;
  if (fault) causes.push_back({.kind = *fault, .subject = temporary, .variable = "TMPDIR"});
  return causes;
}

fs::path spare_work_folder() {
  const char* const home = std::getenv("HOME");
  for (const fs::path& folder : {fs::path(home != nullptr ? home : "") / ".cache",
                                 fs::path("/var/tmp"), temporary_folder(), fs::path("/dev/shm")}) {
    std::error_code ignored;
    const bool is_there = folder.is_absolute() && fs::is_directory(folder, ignored);
    if (is_there && !fault_of_folder(folder)) return folder;
  }
  return {};
}

}  // namespace hostfit::client
