#include "catalog/open_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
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
  return {status.st_ino, static_cast<std::uint64_t>(status.st_size), nanoseconds(status.st_mtim),
          nanoseconds(status.st_ctim)};
}

FileStamp stamp_of(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? stamp_from(status) : FileStamp{};
}

[[noreturn]] void fail(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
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

std::shared_ptr<const OpenFile> examine(Descriptor descriptor, const fs::path& path) {
  constexpr std::size_t piece_bytes = std::size_t{64} << 10U;
  constexpr std::size_t overlap = 32;  // So that no mark is missed between two pieces.
  if (!descriptor) fail(path);
  auto file = std::make_shared<OpenFile>(OpenFile{.descriptor = std::move(descriptor)});
  file->stamp = stamp_of(file->descriptor);
  Digest md5(Digest::Kind::md5);
  Digest sha256(Digest::Kind::sha256);
  std::string buffer(piece_bytes + overlap, '\0');
  for (std::uint64_t at = 0; at < file->stamp.size;) {
    const ssize_t count =
        pread(file->descriptor.get(), buffer.data(), buffer.size(), static_cast<off_t>(at));
    if (count < 0) fail(path);
    if (count == 0) break;
    const std::string_view bytes(buffer.data(), count);
    if (file->api_version.empty()) file->api_version = api_version_in(bytes);
    const std::string_view piece = bytes.substr(0, piece_bytes);
    md5.add(piece);
    sha256.add(piece);
    at += piece.size();
  }
  file->md5 = md5.finish();
  file->sha256 = sha256.finish();
  return file;
}

}  // namespace

FileStamp FileStamp::of(const fs::path& file) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 ? stamp_from(status) : FileStamp{};
}

std::shared_ptr<const OpenFile> OpenFile::open(const fs::path& path) {
  return examine(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), path);
}

std::shared_ptr<const OpenFile> OpenFile::holding(std::string_view bytes) {
  Descriptor memory(memfd_create("hostfit", MFD_CLOEXEC));
  if (write(memory.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) fail("memory");
  return examine(std::move(memory), "memory");
}

bool OpenFile::was_overwritten() const {
  const FileStamp now = stamp_of(descriptor);
  return now.size != stamp.size || now.modified_ns != stamp.modified_ns;
}

}  // namespace hostfit::server
