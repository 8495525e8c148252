#include "catalog/file_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <string_view>
#include <system_error>

#include "catalog/keys/digest.hpp"
#include "hostfit/common/errors.hpp"
#include "hostfit/common/version.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

FileStamp stamp_from(const struct stat& status) {
  const auto nanoseconds = [](timespec time) {
    return (static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000) + time.tv_nsec;
  };
  return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
          nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

[[noreturn]] void fail_to_read(const fs::path& path, std::string_view cause) {
  throw InputError({path.string(), 0,
                    fmt::format("cannot read {}: {}", in_quotes(path.filename().string()), cause)});
}

/// BOINC's library leaves a mark such as "API_VERSION_7.20.5" in each program that links it.
std::string api_version_in(std::string_view bytes) {
  constexpr std::string_view mark = "API_VERSION_";
  for (std::size_t at = 0; (at = bytes.find(mark, at)) != std::string_view::npos;) {
    at += mark.size();
    const std::optional<Version> version = Version::from_prefix(bytes.substr(at, 16));
    if (version && version->length == 3) return to_string(*version);
  }
  return {};
}

// Linux grants a read lease only on a file that nobody has open for writing.
std::optional<bool> has_writer(const Descriptor& file) {
  // These refuse leases for reasons of their own.
  constexpr auto shares =
      std::to_array<std::uint32_t>({NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC});
  struct statfs system{};
  if (fstatfs(file.get(), &system) != 0 ||
      std::ranges::count(shares, static_cast<std::uint32_t>(system.f_type)) > 0)
    return std::nullopt;
  // A writer that comes during the lease would otherwise end us with SIGIO.
  if (fcntl(file.get(), F_SETSIG, SIGURG) != 0) return std::nullopt;
  if (fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN ? std::optional(true) : std::nullopt;
  fcntl(file.get(), F_SETLEASE, F_UNLCK);
  return false;
}

}  // namespace

FileStamp FileStamp::of(const fs::path& file) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 ? stamp_from(status) : FileStamp{};
}

FileStamp FileStamp::of(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? stamp_from(status) : FileStamp{};
}

Descriptor open_descriptor(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool is_being_written(const Descriptor& file) { return has_writer(file).value_or(false); }

bool system_tells_of_writers(const Descriptor& file) { return has_writer(file).has_value(); }

FileFacts examine(const Descriptor& file, const fs::path& path) {
  constexpr std::size_t piece_bytes = std::size_t{64} << 10U;
  constexpr std::size_t overlap = 32;  // So that no mark is missed between two pieces.
  if (!file) fail_to_read(path, std::generic_category().message(errno));
  FileFacts facts{.stamp = FileStamp::of(file)};
  Digest md5(Digest::Kind::md5);
  Digest sha256(Digest::Kind::sha256);
  std::string buffer(piece_bytes + overlap, '\0');
  for (std::uint64_t at = 0; at < facts.stamp.size;) {
    const ssize_t count = pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(at));
    if (count < 0) fail_to_read(path, std::generic_category().message(errno));
    if (count == 0) break;
    const std::string_view bytes(buffer.data(), count);
    if (facts.api_version.empty()) facts.api_version = api_version_in(bytes);
    const std::string_view piece = bytes.substr(0, piece_bytes);
    md5.add(piece);
    sha256.add(piece);
    at += piece.size();
  }
  if (FileStamp::of(file) != facts.stamp) fail_to_read(path, "it is still being written");
  facts.md5 = md5.finish();
  facts.sha256 = sha256.finish();
  return facts;
}

FileCache::Entry& FileCache::entry_for(const FileStamp& stamp, const fs::path& path) {
  Entry& entry = entries_[stamp];
  entry.path = path;
  return entry;
}

std::shared_ptr<const FileFacts> FileCache::read(const fs::path& path) {
  if (auto known = entry_for(FileStamp::of(path), path).facts) return known;
  auto facts = std::make_shared<const FileFacts>(examine(open_descriptor(path), path));
  bytes_read_ += facts->stamp.size;
  return entry_for(facts->stamp, path).facts = facts;
}

std::shared_ptr<const binaries::Binary> FileCache::binary(const fs::path& path) {
  if (auto known = entry_for(FileStamp::of(path), path).binary) return known;
  const Descriptor file = open_descriptor(path);
  if (!file) fail_to_read(path, std::generic_category().message(errno));
  const FileStamp stamp = FileStamp::of(file);
  auto binary = std::make_shared<const binaries::Binary>(binaries::read_binary(file.get()));
  if (FileStamp::of(file) != stamp) fail_to_read(path, "it is still being written");
  return entry_for(stamp, path).binary = binary;
}

void FileCache::prune() {
  std::erase_if(entries_,
                [](const auto& entry) { return FileStamp::of(entry.second.path) != entry.first; });
}

}  // namespace hostfit::server
