#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "support/encoding.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace hostfit::server {

/// A file, gzipped or plain, read piece by piece. "-" is standard input.
class InputFile {
 public:
  /// Throws `InputError` when it cannot be opened.
  explicit InputFile(const std::string& path);

  /// Appends the next piece, as UTF-8. False at the end, or at a fault.
  bool read_more(std::string& text);
  /// Why reading ended early; empty when it did not.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// How much of the file, as it lies on disk, has been read.
  [[nodiscard]] std::uintmax_t position() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  StreamDecoder decoder_;
  std::string fault_;
};

}  // namespace hostfit::server
