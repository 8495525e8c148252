#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"

// All XML comes in through here. What BOINC's clients and admins write is often not well-formed,
// so the gate cuts a document into blocks without parsing them. A reader hands the blocks that it
// needs to tinyxml2 (see xml_tree.hpp), and a fault costs only the block that holds it.
namespace hostfit::xml {

inline constexpr int max_depth = 32;

/// A text and its name. Blocks and elements point into it, so it must outlive them.
class Document {
 public:
  Document(std::string_view text, std::string_view file);

  [[nodiscard]] std::string_view text() const { return text_; }
  /// The line on which `part`, a view into the text, starts. Cheapest when asked in order.
  [[nodiscard]] int line_of(std::string_view part) const;
  [[nodiscard]] Diagnostic at(std::string_view part, std::string message) const;
  [[noreturn]] void fail(std::string_view part, std::string message) const;

 private:
  std::string_view text_;
  std::string_view file_;
  mutable std::size_t counted_bytes_ = 0;
  mutable int counted_lines_ = 1;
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

/// Text as BOINC reads it: trimmed, the five named entities and numeric ones decoded, and any
/// other `&` left alone.
std::string decode_text(std::string_view raw);

bool needs_escaping(std::string_view text);
/// Text made fit to stand between tags.
std::string escape(std::string_view text);

}  // namespace hostfit::xml
