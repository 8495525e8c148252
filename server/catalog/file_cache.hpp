#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "binaries/binary.hpp"
#include "support/descriptor.hpp"

namespace hostfit::server {

/// What changes when a file is replaced or written to. All 0 for a file that is not there.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::uint64_t modified_ns = 0;
  std::uint64_t changed_ns = 0;  ///< Unlike `modified_ns`, it cannot be set back.

  static FileStamp of(const std::filesystem::path& file);
  static FileStamp of(const Descriptor& file);
  auto operator<=>(const FileStamp&) const = default;
};

/// All that is learned from the bytes of a file, once for each change of it, by `examine`.
struct FileFacts {
  FileStamp stamp;
  std::string md5;
  std::string sha256;
  std::string api_version;  ///< Of BOINC's library, when the file is a program that links it.
};

/// Not open when it cannot be read. Never waits, even for a pipe.
Descriptor open_descriptor(const std::filesystem::path& path);

/// Whether some process has the file open for writing. False also where the system does not tell:
/// for a file of another user, or on a network share.
bool is_being_written(const Descriptor& file);
bool system_tells_of_writers(const Descriptor& file);

/// Reads the whole file. `path` only names it in messages. Throws `InputError`.
FileFacts examine(const Descriptor& file, const std::filesystem::path& path);

/// Reads a file once, however many names it has and however often a project is loaded.
class FileCache {
 public:
  /// Throws `InputError`.
  std::shared_ptr<const FileFacts> read(const std::filesystem::path& path);
  /// What it holds as a program, which takes no hashing. Throws `InputError`.
  std::shared_ptr<const binaries::Binary> binary(const std::filesystem::path& path);
  /// Forgets the files that have changed or are gone.
  void prune();

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  struct Entry {
    std::filesystem::path path;
    std::shared_ptr<const FileFacts> facts;  ///< Each is null until it is asked for.
    std::shared_ptr<const binaries::Binary> binary;
  };

  Entry& entry_for(const FileStamp& stamp, const std::filesystem::path& path);

  std::map<FileStamp, Entry> entries_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace hostfit::server
