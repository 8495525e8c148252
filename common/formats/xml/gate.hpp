#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "support/encoding.hpp"

// All XML comes in through here. What BOINC's clients and admins write is often not well-formed,
// so the gate cuts a document into blocks without parsing them. A reader hands the blocks that it
// needs to tinyxml2 (see tree.hpp), and a fault costs only the block that holds it.
namespace hostfit::xml {

inline constexpr int max_depth = 32;
inline constexpr int max_attributes = 32;

struct Tag;

/// A text and its name. Blocks and elements point into it, so it must outlive them.
class Document {
 public:
  /// Decodes the text if it is not UTF-8 (see encoding.hpp). Throws `InputError` when that fails.
  Document(std::string_view text, std::string_view file);

  [[nodiscard]] bool was_converted() const { return decoded_.was_converted(); }
  [[nodiscard]] std::string_view text() const { return text_; }
  /// The line on which `part`, a view into the text, starts. Cheapest near the last one asked.
  [[nodiscard]] int line_of(std::string_view part) const;
  [[nodiscard]] Diagnostic at(std::string_view part, std::string message) const;
  [[noreturn]] void fail(std::string_view part, std::string message) const;
  /// The end of `opening` was sought up to the end of `rest`, and all that is now read again.
  /// Throws `InputError` once such searches have cost several passes over the text.
  void count_vain_search(const Tag& opening, std::string_view rest) const;

 private:
  DecodedText decoded_;
  std::string_view text_;
  std::string_view file_;
  mutable std::size_t counted_bytes_ = 0;
  mutable int counted_lines_ = 1;
  mutable std::size_t searched_in_vain_ = 0;
};

struct Tag {
  enum class Kind { open, close, empty };

  Kind kind;
  std::string_view name;
  std::string_view whole;  ///< From `<` to `>`.
};

/// Finds the tags of a text, passing over comments, CDATA, declarations and any stray `<`.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::optional<Tag> next();
  /// The text after the last tag found.
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// An element, not yet parsed.
struct Block {
  std::string_view name;
  std::string_view whole;
  std::string_view content;  ///< Between its tags.
  /// Whether its closing tag was found. If not, it ends where its next tag or namesake starts.
  bool closed = true;
};

/// The one top element. Throws `InputError` when the text is not XML, is cut short, or has more.
Block root_of(const Document& document);

/// The elements directly inside `parent`. Throws `InputError` when they nest past `max_depth`.
std::vector<Block> children_of(const Document& document, const Block& parent);

/// Text trimmed, with the five named entities and numeric references decoded, and any other `&`
/// left alone. A number is a character, but decimal ones that spell a character of UTF-8 are its
/// bytes, for that is how BOINC writes them.
std::string decode_text(std::string_view raw);
/// The same for all that stands between two tags: comments are dropped, and CDATA is unwrapped.
std::string value_of(std::string_view content);

bool needs_escaping(std::string_view text);
/// Text made fit to stand between tags.
std::string escape(std::string_view text);

}  // namespace hostfit::xml
