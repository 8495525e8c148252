#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

// Bytes become text here, for every format. A byte-order mark names the encoding; without one, an
// XML declaration does; without that, the bytes are UTF-8. Nothing is guessed.
namespace hostfit {

struct Encoding;

/// Bytes as UTF-8, without a byte-order mark. Decoding the result again changes nothing.
class DecodedText {
 public:
  /// `bytes` must outlive it. Throws `InputError`, which names `file` and the line.
  DecodedText(std::string_view bytes, std::string_view file);

  [[nodiscard]] std::string_view view() const { return view_; }
  /// Whether the bytes were in another encoding than UTF-8, which is all that BOINC reads.
  [[nodiscard]] bool was_converted() const { return converted_ != nullptr; }

 private:
  std::shared_ptr<const std::string> converted_;
  std::string_view view_;
};

/// The same for a file that is read piece by piece. UTF-8 passes as it is, with any mark.
class StreamDecoder {
 public:
  /// Decodes the piece that starts at `from` in `text`, in place. The first piece holds all of any
  /// declaration, and an empty one ends the file. Throws `InputError`, which names no file.
  void decode(std::string& text, std::size_t from);

 private:
  bool started_ = false;
  const Encoding* encoding_ = nullptr;
  std::string unfinished_;  ///< The start of a character that the next piece ends.
};

/// `read_file`, decoded.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// How many bytes the UTF-8 character that starts `text` has; 0 when none starts it.
std::size_t utf8_length(std::string_view text);
/// At most `bytes` of the start of `text`, with no character cut in two.
std::string_view utf8_prefix(std::string_view text, std::size_t bytes);
/// The same for its end.
std::string_view utf8_suffix(std::string_view text, std::size_t bytes);

// Web pages and mail programs put no-break spaces into what is pasted from them.
/// `trim`, which also drops no-break spaces.
std::string_view trim_padding(std::string_view text);
/// Makes each no-break space a plain one.
void make_spaces_plain(std::string& text);

}  // namespace hostfit
