#pragma once

#include <filesystem>
#include <memory>

#include "store/sql.hpp"

namespace hostfit::server::sql {

/// An SQLite database, as all of one program's connections to it share it. When one of its files
/// is moved or deleted, the log is saved into the database, and every connection becomes useless.
/// New ones can be made once those are closed.
class SqliteDatabase {
 public:
  explicit SqliteDatabase(const std::filesystem::path& file);

  /// With `may_create`, the file must be one that can be written. Throws `InputError` when it is
  /// no SQLite database. The connection may outlive this object.
  [[nodiscard]] std::unique_ptr<Connection> connect(bool may_create) const;

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
};

std::unique_ptr<Connection> open_sqlite(const std::filesystem::path& file, bool may_create);

}  // namespace hostfit::server::sql
