#include "store/sqlite_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <mutex>
#include <system_error>

#include "hostfit/common/errors.hpp"
#include "support/descriptor.hpp"

namespace hostfit::server::sql {

SqliteFiles::SqliteFiles(const std::string& database)
    : database_{database}, log_{database + "-wal"}, index_{database + "-shm"} {}

std::optional<std::pair<dev_t, ino_t>> SqliteFiles::File::identity() const {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

bool SqliteFiles::File::has_content() const {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_size > 0;
}

void SqliteFiles::find_or_create(bool may_create) const {
  std::error_code ignored;
  const std::filesystem::file_type type = std::filesystem::status(path(), ignored).type();
  if (type == std::filesystem::file_type::directory) {
    throw InputError("this is a folder, not a database");
  }
  // SQLite would delete the log, which may hold the only copy of the latest commits.
  if (log_.identity() && !database_.has_content()) {
    throw InputError(fmt::format(
        "the database is missing or empty, but its log {} is still there; put the database back, "
        "or delete the log to start with an empty fleet",
        std::filesystem::path(log_.path).filename().string()));
  }
  if (type == std::filesystem::file_type::not_found && !may_create) {
    throw InputError("there is no such database; `import` or `serve` makes one");
  }
  // Closing any descriptor of a file drops all of the program's locks on it, so no other thread
  // may go on to open the new file until this one has closed it.
  static std::mutex creating;
  const std::scoped_lock lock(creating);
  if (type != std::filesystem::file_type::not_found) return;
  const Descriptor made(open(path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!made && errno != EEXIST) {
    throw ServiceError("the database cannot be made: " + std::generic_category().message(errno));
  }
}

void SqliteFiles::make_private() const {
  for (const File* file : {&database_, &log_, &index_}) {
    struct stat status{};
    if (stat(file->path.c_str(), &status) != 0 || (status.st_mode & S_IRWXO) == 0) continue;
    // A group that may write was given its access on purpose.
    const mode_t kept = (status.st_mode & S_IWGRP) != 0 ? S_IRWXU | S_IRWXG : S_IRWXU;
    chmod(file->path.c_str(), status.st_mode & kept);
  }
}

void SqliteFiles::watch() {
  for (File* file : {&database_, &log_, &index_}) {
    if (!file->watched) file->watched = file->identity();
  }
}

bool SqliteFiles::are_in_place() const {
  return database_.is_in_place() && log_.is_in_place() && index_.is_in_place();
}

bool SqliteFiles::log_is_stranded() const {
  return log_.is_in_place() ? !database_.is_in_place() : !log_.has_content();
}

}  // namespace hostfit::server::sql
