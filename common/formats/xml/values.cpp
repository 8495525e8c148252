// The text between tags: references, comments and CDATA on the way in, and escaping on the way out.
#include <tinyxml2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "formats/xml/gate.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace hostfit::xml {
namespace {

/// `&amp;`, `&#233;` or `&#xE9;`.
struct Reference {
  std::uint32_t number = 0;
  std::size_t length = 0;
  bool may_be_byte = false;
};

std::optional<Reference> reference_at(std::string_view text) {
  static constexpr auto named = std::to_array<std::pair<std::string_view, std::uint32_t>>(
      {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}});
  constexpr std::size_t longest = std::string_view("&#x0010FFFF;").size();
  if (!text.starts_with("&#")) {
    for (const auto& [name, character] : named) {
      if (text.starts_with(name)) return Reference{character, name.size()};
    }
    return std::nullopt;
  }
  const std::size_t end = text.substr(0, longest).find(';');
  if (end == std::string_view::npos) return std::nullopt;
  const bool is_hex = to_lower(text[2]) == 'x';
  const std::string_view digits = text.substr(0, end).substr(is_hex ? 3 : 2);
  const std::uint64_t number = parse_unsigned(digits, is_hex ? 16 : 10).value_or(0);
  if (number == 0 || number > 0x10FFFF || (number >= 0xD800 && number < 0xE000))
    return std::nullopt;
  return Reference{static_cast<std::uint32_t>(number), end + 1, !is_hex && number < 256};
}

/// BOINC writes "é" byte by byte, as `&#195;&#169;`. Returns how much of `raw` it took, which is
/// nothing unless decimal references there spell one character of UTF-8.
std::size_t append_escaped_bytes(std::string& text, std::string_view raw) {
  std::string bytes;
  for (std::size_t taken = 0; bytes.size() < 4;) {
    const std::optional<Reference> next = reference_at(raw.substr(taken));
    if (!next || !next->may_be_byte) break;
    bytes += static_cast<char>(next->number);
    taken += next->length;
    if (utf8_length(bytes) == 0) continue;
    text += bytes;
    return taken;
  }
  return 0;
}

/// `raw` starts with "&". Returns how much of it was taken.
std::size_t append_reference(std::string& text, std::string_view raw) {
  if (const std::size_t taken = append_escaped_bytes(text, raw)) return taken;
  const Reference reference = reference_at(raw).value_or(Reference{'&', 1});
  std::array<char, 4> bytes{};
  int length = 0;
  tinyxml2::XMLUtil::ConvertUTF32ToUTF8(reference.number, bytes.data(), &length);
  text.append(bytes.data(), static_cast<std::size_t>(length));
  return reference.length;
}

void append_decoded(std::string& text, std::string_view raw) {
  for (std::size_t at = raw.find('&'); at != std::string_view::npos; at = raw.find('&')) {
    text += raw.substr(0, at);
    raw.remove_prefix(at + append_reference(text, raw.substr(at)));
  }
  text += raw;
}

/// Takes all up to `marker`, and the marker too.
std::string_view take_through(std::string_view& text, std::string_view marker) {
  const std::string_view taken = text.substr(0, text.find(marker));
  text.remove_prefix(std::min(text.size(), taken.size() + marker.size()));
  return taken;
}

}  // namespace

std::string decode_text(std::string_view raw) {
  raw = trim_padding(raw);
  if (raw.find('&') == std::string_view::npos) return std::string(raw);
  std::string text;
  append_decoded(text, raw);
  return text;
}

std::string value_of(std::string_view content) {
  constexpr std::string_view cdata = "[CDATA[";
  if (content.find('<') == std::string_view::npos) return decode_text(content);
  std::string text;
  while (!content.empty()) {
    append_decoded(text, take_through(content, "<!"));
    if (content.starts_with(cdata)) {
      text += take_through(content, "]]>").substr(cdata.size());
    } else {
      take_through(content, content.starts_with("--") ? "-->" : ">");
    }
  }
  return std::string(trim_padding(text));
}

bool needs_escaping(std::string_view text) {
  static constexpr std::array<bool, 256> special = [] {
    std::array<bool, 256> table{};
    for (std::size_t c = 0; c < table.size(); ++c)
      table[c] = c < ' ' || c == '&' || c == '<' || c == '>';
    return table;
  }();
  return std::ranges::any_of(text, [](unsigned char c) { return special[c]; });
}

std::string escape(std::string_view text) {
  if (!needs_escaping(text)) return std::string(text);
  std::string escaped;
  for (const char c : text) {
    if (c == '&') {
      escaped += "&amp;";
    } else if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else {
      // XML has no way to write the other control characters.
      const bool forbidden = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
      escaped += forbidden ? ' ' : c;
    }
  }
  return escaped;
}

}  // namespace hostfit::xml
