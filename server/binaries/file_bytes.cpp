#include "binaries/file_bytes.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "support/wording.hpp"

namespace hostfit::binaries {

void fail_damaged(std::string_view how) {
  throw Unreadable(Flaw::Kind::damaged, fmt::format("is damaged: {}", how));
}

void FileBytes::require(Extent part) const {
  if (holds(part)) return;
  // No real program is this large, so such a figure is no sign of a copy that stopped early.
  constexpr std::uint64_t absurd = std::uint64_t{1} << 36U;
  if (part.offset > absurd || part.size > absurd)
    fail_damaged("it names a part of impossible size");
  throw Unreadable(Flaw::Kind::cut_off,
                   fmt::format("is cut off: it has {}, and its headers call for at least {}",
                               counted(extent_.offset + size(), "byte"),
                               with_commas(extent_.offset + part.offset + part.size)));
}

FileBytes FileBytes::slice(Extent part) const {
  require(part);
  return {descriptor_, {extent_.offset + part.offset, part.size}};
}

void FileBytes::fill(std::uint64_t offset, std::size_t least) {
  // Reads that jump about take a page each, and reads that go on take the whole window.
  constexpr std::size_t page_bytes = 4096;
  const bool goes_on = offset >= window_offset_ && offset <= window_offset_ + window_.size();
  const std::size_t wanted = std::max(least, goes_on ? window_bytes : page_bytes);
  window_.resize(std::min<std::uint64_t>(wanted, size() - offset));
  window_offset_ = offset;
  for (std::size_t done = 0; done < window_.size();) {
    const ssize_t count = pread(descriptor_, window_.data() + done, window_.size() - done,
                                static_cast<off_t>(extent_.offset + offset + done));
    if (count <= 0) {
      window_.clear();
      throw Unreadable(Flaw::Kind::opaque, "shrank, or could not be read to its end");
    }
    done += static_cast<std::size_t>(count);
  }
}

std::string_view FileBytes::up_to(std::uint64_t offset, std::size_t most) {
  if (offset >= size()) return {};
  const std::size_t count = std::min<std::uint64_t>(most, size() - offset);
  if (offset < window_offset_ || offset + count > window_offset_ + window_.size()) {
    fill(offset, count);
  }
  return {window_.data() + (offset - window_offset_), count};
}

std::string_view FileBytes::exactly(std::uint64_t offset, std::size_t count) {
  if (!holds({offset, count})) fail_damaged("one of its tables points outside the file");
  return up_to(offset, count);
}

std::uint64_t FileBytes::little_endian(std::uint64_t offset, std::size_t bytes) {
  const std::string_view digits = exactly(offset, bytes);
  std::uint64_t value = 0;
  for (std::size_t at = bytes; at-- > 0;)
    value = value << 8U | static_cast<std::uint8_t>(digits[at]);
  return value;
}

std::uint64_t FileBytes::big_endian(std::uint64_t offset, std::size_t bytes) {
  std::uint64_t value = 0;
  for (const char digit : exactly(offset, bytes)) {
    value = value << 8U | static_cast<std::uint8_t>(digit);
  }
  return value;
}

std::string FileBytes::text(std::uint64_t offset, std::size_t most) {
  exactly(offset, 1);
  const std::string_view bytes = up_to(offset, most);
  return std::string(bytes.substr(0, bytes.find('\0')));
}

void FileBytes::find_each(Extent part, std::string_view needle,
                          const std::function<bool(std::uint64_t)>& found) const {
  if (!holds(part)) return;
  // It has a window of its own, which the caller's reads do not move.
  FileBytes searched = slice(part);
  for (std::uint64_t start = 0; start < part.size; start += window_bytes - (needle.size() - 1)) {
    const std::string_view piece = searched.up_to(start, window_bytes);
    for (std::size_t at = 0; at < piece.size(); ++at) {
      const void* const hit =
          memmem(piece.data() + at, piece.size() - at, needle.data(), needle.size());
      if (hit == nullptr) break;
      at = static_cast<std::size_t>(static_cast<const char*>(hit) - piece.data());
      if (!found(part.offset + start + at)) return;
    }
  }
}

bool FileBytes::has(Extent part, std::string_view needle) const {
  bool seen = false;
  find_each(part, needle, [&](std::uint64_t) {
    seen = true;
    return false;
  });
  return seen;
}

}  // namespace hostfit::binaries
