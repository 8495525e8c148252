#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/xml/gate.hpp"
#include "hostfit/plan_classes/lint.hpp"
#include "table/tag.hpp"

// A plan class file as it was written, before any class is compiled.
namespace hostfit::engine {

inline constexpr std::size_t max_classes = 10'000;
inline constexpr std::size_t max_tags_in_class = 1'000;
inline constexpr std::size_t max_regexes = 2'000;
inline constexpr int max_group_depth = 8;
/// BOINC keeps this much of a text, and a client this much of a command line.
inline constexpr std::size_t boinc_text_bytes = 255;

struct Definition {
  std::string name;
  int line = 0;
  std::vector<Setting> settings;
  std::vector<LintFinding> errors;  ///< Any of them makes the class refuse every host.
  std::vector<const Tag*> unread;   ///< Tags that were written, but whose values did not read.
};

struct ClassFile {
  std::vector<Definition> definitions;
  std::vector<LintFinding> errors;  ///< Those outside any class.
  bool spoiled = false;             ///< BOINC gives up on the file, and every class refuses.
};

inline LintFinding error_at(int line, std::string code, std::string message, std::string fix = {}) {
  return {line, Severity::error, std::move(code), {}, std::move(message), std::move(fix)};
}

/// "message; fix".
inline std::string with_fix(const LintFinding& finding) {
  return finding.fix.empty() ? finding.message : finding.message + "; " + finding.fix;
}

/// Reads strictly: a mistake is an error of its own class. Throws `InputError` when the text is no
/// plan class file.
ClassFile read_class_file(const xml::Document& document);

/// A tag and its value as a file would spell it. Any tag may be named, the stock ones too.
struct TagValue {
  TagValue(TagName name, std::string_view text = "1") : tag(name), value(text) {}
  TagValue(TagName name, double number);

  TagName tag;
  std::string value;
};

/// A class that no file holds, ready for `compile`. A value that does not read is among its errors.
Definition define(std::string_view name, const std::vector<TagValue>& values);

/// Reads as BOINC does, tag by tag, dropping what it does not understand.
ClassFile read_class_file_as_boinc(const xml::Document& document);

/// A tag, with the text that follows it up to the next one.
struct Token {
  xml::Tag tag;
  std::string_view after;

  [[nodiscard]] bool opens(std::string_view name) const {
    return tag.kind == xml::Tag::Kind::open && tag.name == name;
  }
  [[nodiscard]] bool closes(std::string_view name) const {
    return tag.kind == xml::Tag::Kind::close && tag.name == name;
  }
  /// `after` as a value: decoded, and without comments.
  [[nodiscard]] std::string text() const;
  /// The part of the value before a comment that has more of it on its other side, if one does.
  [[nodiscard]] std::optional<std::string> text_before_split() const;
};

std::vector<Token> tokens_of(std::string_view text);

}  // namespace hostfit::engine
