#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "binaries/binary.hpp"

namespace hostfit::binaries {

/// Ends the reading of a file.
class Unreadable : public std::runtime_error {
 public:
  Unreadable(Flaw::Kind kind, const std::string& text) : std::runtime_error(text), kind_(kind) {}
  [[nodiscard]] Flaw flaw() const { return {kind_, what()}; }

 private:
  Flaw::Kind kind_;
};

/// `how` completes "is damaged: ".
[[noreturn]] void fail_damaged(std::string_view how);

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A part of an open file, seen through a small window. The file is not mapped, because a mapped
/// file that shrinks kills its reader. A read outside the part throws `Unreadable`.
class FileBytes {
 public:
  static constexpr std::size_t window_bytes = std::size_t{64} << 10U;

  FileBytes(int descriptor, Extent extent) : descriptor_(descriptor), extent_(extent) {}

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const { return extent_.size; }
  [[nodiscard]] bool holds(Extent part) const {
    return part.offset <= size() && part.size <= size() - part.offset;
  }
  /// For a part that the system must load: its absence means that the file is cut off.
  void require(Extent part) const;
  [[nodiscard]] FileBytes slice(Extent part) const;

  /// At most `most` bytes, which may not exceed `window_bytes`. Valid until the next read.
  std::string_view up_to(std::uint64_t offset, std::size_t most);
  /// A little-endian number.
  template <class Number>
  Number number(std::uint64_t offset) {
    return static_cast<Number>(little_endian(offset, sizeof(Number)));
  }
  std::uint64_t little_endian(std::uint64_t offset, std::size_t bytes);
  std::uint64_t big_endian(std::uint64_t offset, std::size_t bytes);
  /// The text before the next zero byte, of at most `most` bytes.
  std::string text(std::uint64_t offset, std::size_t most = 256);

  /// Calls `found` with the offset of each place in `part` that holds `needle`, until it returns
  /// false. It may read from this object.
  void find_each(Extent part, std::string_view needle,
                 const std::function<bool(std::uint64_t)>& found) const;
  [[nodiscard]] bool has(Extent part, std::string_view needle) const;

 private:
  std::string_view exactly(std::uint64_t offset, std::size_t count);
  void fill(std::uint64_t offset, std::size_t least);

  int descriptor_;
  Extent extent_;
  std::string window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace hostfit::binaries
