#include "formats/xml/gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "support/text.hpp"

namespace hostfit::xml {
namespace {

constexpr std::size_t npos = std::string_view::npos;

constexpr bool starts_name(char c) {
  return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_';
}

constexpr std::array<bool, 256> name_characters = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    table[byte] = starts_name(c) || is_digit(c) || c == '-' || c == '.' || c == ':';
  }
  return table;
}();

const char* start_of(std::string_view part) { return std::to_address(part.begin()); }
const char* end_of(std::string_view part) { return std::to_address(part.end()); }

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return text.substr(at == npos ? text.size() : at + marker.size());
}

/// `text` starts with "<!" or "<?".
std::string_view after_markup(std::string_view text) {
  if (text.starts_with("<!--")) return after(text, "-->");
  return after(text, text.starts_with("<![CDATA[") ? "]]>" : ">");
}

bool starts_markup(std::string_view text) {
  return text.starts_with("<!") || text.starts_with("<?");
}

std::string_view after_prolog(std::string_view text) {
  for (text = trim_padding(text); starts_markup(text);) text = trim_padding(after_markup(text));
  return text;
}

/// `text` starts with "<".
std::optional<Tag> tag_at(std::string_view text) {
  const bool closes = text.starts_with("</");
  const std::size_t first = closes ? 2 : 1;
  if (first >= text.size() || !starts_name(text[first])) return std::nullopt;
  std::size_t at = first;
  while (at < text.size() && name_characters[static_cast<unsigned char>(text[at])]) ++at;
  const std::string_view name = text.substr(first, at - first);
  while (at < text.size() && text[at] != '>' && text[at] != '<') ++at;
  if (at == text.size() || text[at] == '<') return std::nullopt;
  const Tag::Kind opening = text[at - 1] == '/' ? Tag::Kind::empty : Tag::Kind::open;
  return Tag{closes ? Tag::Kind::close : opening, name, text.substr(0, at + 1)};
}

// `trim` would also walk the far end, again at each call.
bool starts_past_spaces(std::string_view text, std::string_view start) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text.starts_with(start);
}

bool ends_before_spaces(std::string_view text, std::string_view end) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text.ends_with(end);
}

/// A job's stderr arrives raw, and may itself hold "]]>" or any tag. Its true end is the three
/// lines "]]>", "</stderr_out>", "</result>"; state files put other tags in place of the third.
std::size_t length_of_stderr(std::string_view text) {
  constexpr std::string_view name = "stderr_out";
  constexpr std::string_view closing = "</stderr_out>";
  const std::size_t first = text.find(closing);
  if (first == npos) return text.size();
  if (!contains(text.substr(0, first), "<![CDATA[")) return first;
  std::size_t likeliest = text.size();
  for (std::size_t at = first + 2; at != npos; at = text.find(name, at + name.size())) {
    // The search ends where the next one starts, however that tag is written.
    if (text[at - 1] == '<' && likeliest < at) break;
    const std::size_t tag = at - 2;
    if (!text.substr(tag).starts_with(closing) || !ends_before_spaces(text.substr(0, tag), "]]>")) {
      continue;
    }
    const std::string_view next = text.substr(tag + closing.size());
    const bool ends_line = next.starts_with('\n') || next.starts_with("\r\n");
    if (ends_line && starts_past_spaces(next, "</result>")) return tag;
    likeliest = std::min(likeliest, tag);
  }
  return likeliest;
}

[[noreturn]] void fail_too_deep(const Document& document, std::string_view where) {
  document.fail(where, fmt::format("elements nest deeper than the limit of {} levels", max_depth));
}

/// Most elements are `<name>value</name>`. If the next one in `text` is, this finds it at a third
/// of a `Scanner`'s cost.
inline std::optional<Block> next_value(std::string_view text) {
  const auto find = [&](const char* from, char wanted) {
    return static_cast<const char*>(std::memchr(from, wanted, end_of(text) - from));
  };
  const char* const start = text.empty() ? nullptr : find(start_of(text), '<');
  const char* const name_end = start == nullptr ? nullptr : find(start, '>');
  const char* const closing = name_end == nullptr ? nullptr : find(start + 1, '<');
  if (closing == nullptr || closing < name_end || !starts_name(start[1])) return std::nullopt;
  // Padding, attributes and "/>" are the scanner's to read.
  if (!name_characters[static_cast<unsigned char>(name_end[-1])]) return std::nullopt;
  const std::string_view name_and_bracket(start + 1, name_end + 1);
  const std::string_view rest(closing + 1, end_of(text));
  if (!rest.starts_with('/') || !rest.substr(1).starts_with(name_and_bracket)) return std::nullopt;
  return Block{{start + 1, name_end},
               {start, start_of(rest) + 1 + name_and_bracket.size()},
               {name_end + 1, closing}};
}

std::string_view after(std::string_view text, const Block& block) {
  return {end_of(block.whole), end_of(text)};
}

/// The next tag, passing over values unless they are named `except`.
std::optional<Tag> next_past_values(Scanner& scanner, std::string_view except) {
  std::string_view rest = scanner.rest();
  for (auto value = next_value(rest); value && value->name != except; value = next_value(rest)) {
    rest = after(rest, *value);
  }
  scanner = Scanner(rest);
  return scanner.next();
}

/// Scans on from `opening` to its closing tag, or else to its namesake or the end.
std::optional<Tag> find_end(const Document& document, const Tag& opening, Scanner& scanner) {
  std::array<std::string_view, max_depth> open;
  std::size_t depth = 0;
  while (const std::optional<Tag> tag =
             depth < open.size() ? next_past_values(scanner, opening.name) : scanner.next()) {
    if (tag->kind == Tag::Kind::empty) continue;
    if (tag->name == opening.name) return tag;
    if (tag->kind == Tag::Kind::open) {
      if (depth == open.size()) fail_too_deep(document, tag->whole);
      open[depth++] = tag->name;
      continue;
    }
    std::size_t level = depth;
    while (level > 0 && open[level - 1] != tag->name) --level;
    if (level > 0) depth = level - 1;
  }
  return std::nullopt;
}

/// Where "</" and `name` last stand. A name holds no "<", so no byte is compared twice.
std::size_t last_closing(std::string_view text, std::string_view name) {
  for (std::size_t at = text.size(); at > 0 && (at = text.rfind('<', at - 1)) != npos;) {
    if (!text.substr(at).starts_with("</")) continue;
    if (std::ranges::mismatch(name, text.substr(at + 2)).in1 == name.end()) return at;
  }
  return npos;
}

Block make_block(const Tag& opening, const char* content_end, const char* end, bool closed) {
  return {
      opening.name, {start_of(opening.whole), end}, {end_of(opening.whole), content_end}, closed};
}

/// `scanner` has just found `opening`.
Block cut_block(const Document& document, const Tag& opening, Scanner scanner) {
  const char* const content = end_of(opening.whole);
  if (opening.kind == Tag::Kind::empty) return make_block(opening, content, content, true);
  const std::optional<Tag> end = find_end(document, opening, scanner);
  if (end && end->kind == Tag::Kind::close) {
    return make_block(opening, start_of(end->whole), end_of(end->whole), true);
  }
  const char* const stop =
      end ? start_of(end->whole) : std::find(content, end_of(scanner.rest()), '<');
  if (!end) document.count_vain_search(opening, scanner.rest());
  return make_block(opening, stop, stop, false);
}

}  // namespace

Document::Document(std::string_view text, std::string_view file)
    : decoded_(text, file), text_(decoded_.view()), file_(file) {}

int Document::line_of(std::string_view part) const {
  const auto offset = static_cast<std::size_t>(start_of(part) - start_of(text_));
  const auto [from, to] = std::minmax(offset, counted_bytes_);
  const auto lines = static_cast<int>(std::ranges::count(text_.substr(from, to - from), '\n'));
  counted_lines_ += offset < counted_bytes_ ? -lines : lines;
  counted_bytes_ = offset;
  return counted_lines_;
}

Diagnostic Document::at(std::string_view part, std::string message) const {
  return {std::string(file_), line_of(part), std::move(message)};
}

void Document::fail(std::string_view part, std::string message) const {
  throw InputError(at(part, std::move(message)));
}

void Document::count_vain_search(const Tag& opening, std::string_view rest) const {
  constexpr std::size_t always_allowed = std::size_t{1} << 20U;
  constexpr std::size_t most_passes = 2;
  searched_in_vain_ += static_cast<std::size_t>(end_of(rest) - end_of(opening.whole));
  if (searched_in_vain_ <= always_allowed + (most_passes * text_.size())) return;
  fail(opening.whole, fmt::format("<{0}> is not closed by </{0}>, and nor are several elements "
                                  "before it",
                                  opening.name));
}

std::optional<Tag> Scanner::next() {
  for (std::size_t at = rest_.find('<'); at != npos; at = rest_.find('<')) {
    rest_.remove_prefix(at);
    if (const std::optional<Tag> tag = tag_at(rest_)) {
      rest_.remove_prefix(tag->whole.size());
      if (tag->kind == Tag::Kind::open && tag->name == "stderr_out") {
        rest_.remove_prefix(length_of_stderr(rest_));
      }
      return tag;
    }
    rest_ = starts_markup(rest_) ? after_markup(rest_) : rest_.substr(1);
  }
  return std::nullopt;
}

Block root_of(const Document& document) {
  const std::string_view text = after_prolog(document.text());
  if (text.empty()) document.fail(text, "is empty: it holds no XML element");
  const std::optional<Tag> opening = text.starts_with('<') ? tag_at(text) : std::nullopt;
  if (contains(text.substr(0, 8), std::string_view("\0", 1))) {
    document.fail(text, "is binary, or UTF-16 without a byte-order mark; save it as UTF-8");
  }
  if (!opening || opening->kind == Tag::Kind::close) {
    document.fail(text, "is not XML: it does not start with an opening tag");
  }
  if (opening->kind == Tag::Kind::empty) return cut_block(document, *opening, Scanner(text));

  const std::size_t last = last_closing(text, opening->name);
  const std::optional<Tag> closing = last == npos ? std::nullopt : tag_at(text.substr(last));
  if (!closing || closing->name != opening->name) {
    document.fail(text.substr(text.size()),
                  fmt::format("is cut short: <{}> is never closed", opening->name));
  }
  if (const auto extra = Scanner({end_of(closing->whole), end_of(text)}).next()) {
    document.fail(extra->whole, fmt::format("<{}> follows the end of <{}>; a file has one root",
                                            extra->name, opening->name));
  }
  return make_block(*opening, start_of(closing->whole), end_of(closing->whole), true);
}

std::vector<Block> children_of(const Document& document, const Block& parent) {
  std::vector<Block> children;
  // Room for a usual block's values. Small blocks are many, and small allocations are the quickest.
  children.reserve(std::min<std::size_t>(parent.content.size() / 32, 96));
  int unclosed = 0;
  for (std::string_view rest = parent.content;;) {
    while (const std::optional<Block> value = next_value(rest)) {
      rest = after(rest, children.emplace_back(*value));
    }
    Scanner scanner(rest);
    const std::optional<Tag> tag = scanner.next();
    if (!tag) return children;
    if (tag->kind != Tag::Kind::close) {
      const Block& child = children.emplace_back(cut_block(document, *tag, scanner));
      if (!child.closed && ++unclosed > max_depth) fail_too_deep(document, child.whole);
      rest = after(rest, child);
    } else if (tag->name == parent.name) {
      document.fail(tag->whole, fmt::format("<{}> ends here, yet more follows", parent.name));
    } else {
      rest = scanner.rest();
    }
  }
}

}  // namespace hostfit::xml
