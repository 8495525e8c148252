#include "support/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "hostfit/common/errors.hpp"
#include "support/conversion.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

// Anyone can send the server a declaration, so it reaches only these of the system's converters.
constexpr auto declarable_encodings = std::to_array<Encoding>({
    {"ISO-8859-1", 28591},  {"latin1", 28591},      {"ISO-8859-2", 28592},  {"ISO-8859-3", 28593},
    {"ISO-8859-4", 28594},  {"ISO-8859-5", 28595},  {"ISO-8859-6", 28596},  {"ISO-8859-7", 28597},
    {"ISO-8859-8", 28598},  {"ISO-8859-9", 28599},  {"ISO-8859-13", 28603}, {"ISO-8859-15", 28605},
    {"windows-1250", 1250}, {"windows-1251", 1251}, {"windows-1252", 1252}, {"windows-1253", 1253},
    {"windows-1254", 1254}, {"windows-1255", 1255}, {"windows-1256", 1256}, {"windows-1257", 1257},
    {"windows-1258", 1258}, {"cp1250", 1250},       {"cp1251", 1251},       {"cp1252", 1252},
    {"IBM437", 437},        {"IBM850", 850},        {"macintosh", 10000},   {"KOI8-R", 20866},
    {"KOI8-U", 21866},      {"Shift_JIS", 932},     {"EUC-JP", 20932},      {"EUC-KR", 949},
    {"GB2312", 936},        {"GBK", 936},           {"GB18030", 54936},     {"Big5", 950},
});

constexpr std::size_t longest_character = 4;
constexpr auto no_break_spaces =
    std::to_array<std::string_view>({"\xC2\xA0", "\xE2\x80\x87", "\xE2\x80\xAF"});

/// The name in `<?xml … encoding="NAME"?>`, as a part of `text`; else empty.
std::string_view declared_name(std::string_view text) {
  constexpr std::size_t longest_declaration = 256;
  text = trim(text.substr(0, longest_declaration));
  if (!text.starts_with("<?xml")) return {};
  text = text.substr(0, text.find('>'));
  text.remove_prefix(std::min(text.find("encoding"), text.size()));
  const std::size_t quote = text.find_first_of("\"'");
  if (quote == std::string_view::npos) return {};
  const std::string_view rest = text.substr(quote + 1);
  return trim(rest.substr(0, rest.find(text[quote])));
}

/// "ISO_8859-1" and "iso8859-1" are one name.
std::string plain_name(std::string_view name) {
  std::string plain = to_lower(name);
  std::erase_if(plain, [](char c) { return c == '-' || c == '_'; });
  return plain;
}

/// A declaration of UTF-16 that can be read byte by byte is left over from an earlier saving.
bool declares_utf8(std::string_view name) {
  if (name.empty()) return true;
  const std::string plain = plain_name(name);
  return plain == "utf8" || plain.starts_with("utf16") || plain == "usascii" || plain == "ascii";
}

/// Null for UTF-8.
const Encoding* encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return &utf16_little;
  if (bytes.starts_with("\xFE\xFF")) return &utf16_big;
  const std::string_view name = declared_name(bytes);
  if (declares_utf8(name)) return nullptr;
  const std::string plain = plain_name(name);
  for (const Encoding& encoding : declarable_encodings) {
    if (plain_name(encoding.name) == plain) return &encoding;
  }
  throw InputError(fmt::format("declares the encoding {}, which is not supported; save it as UTF-8",
                               in_quotes(name)));
}

/// Keeps the declaration true of the decoded text.
void declare_utf8(std::string& text) {
  const std::string_view name = declared_name(without_bom(text));
  if (name.empty()) return;
  text.replace(static_cast<std::size_t>(&name.front() - text.data()), name.size(), "UTF-8");
}

[[noreturn]] void fail_to_decode(const Encoding& encoding) {
  throw InputError(fmt::format(
      "is marked as {}, but holds bytes that are no character in that encoding; save it as UTF-8",
      encoding.name));
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

}  // namespace

DecodedText::DecodedText(std::string_view bytes, std::string_view file)
    : view_(without_bom(bytes)) {
  std::string text;
  try {
    if (const Encoding* const encoding = encoding_of(bytes)) {
      if (append_as_utf8(text, bytes, *encoding) < bytes.size()) fail_to_decode(*encoding);
    } else if (declares_utf8(declared_name(view_))) {
      return;
    } else {
      text = view_;  // UTF-8's mark has overruled the declaration.
    }
  } catch (const InputError& error) {
    const int line = 1 + static_cast<int>(std::ranges::count(text, '\n'));
    throw InputError({std::string(file), line, error.what()});
  }
  declare_utf8(text);
  converted_ = std::make_shared<const std::string>(std::move(text));
  view_ = without_bom(*converted_);
}

void StreamDecoder::decode(std::string& text, std::size_t from) {
  const std::string_view piece = std::string_view(text).substr(from);
  const bool is_first = !std::exchange(started_, true);
  if (is_first) encoding_ = encoding_of(piece);
  if (encoding_ == nullptr) return;
  // A fault shows at the piece after it, so that the text before it is not lost.
  if (unfinished_.size() >= (piece.empty() ? 1 : longest_character)) {
    text.resize(from);
    fail_to_decode(*encoding_);
  }
  unfinished_ += piece;
  std::string decoded;
  unfinished_.erase(0, append_as_utf8(decoded, unfinished_, *encoding_));
  if (is_first) declare_utf8(decoded);
  text.replace(from, std::string::npos, decoded);
}

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const std::string bytes = read_file(path, max_bytes);
  return std::string(DecodedText(bytes, path.string()).view());
}

std::size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return 1;
  const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  if (first < 0xC2 || first > 0xF4 || text.size() < length ||
      !std::ranges::all_of(text.substr(1, length - 1), continues_character)) {
    return 0;
  }
  // These starts would spell a shorter character, half of a UTF-16 pair, or one past the last.
  const auto second = static_cast<unsigned char>(text[1]);
  const bool forbidden = (first == 0xE0 && second < 0xA0) || (first == 0xED && second >= 0xA0) ||
                         (first == 0xF0 && second < 0x90) || (first == 0xF4 && second >= 0x90);
  return forbidden ? 0 : length;
}

std::string_view utf8_prefix(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  const std::size_t least = bytes - std::min(bytes, longest_character - 1);
  while (bytes > least && continues_character(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

std::string_view utf8_suffix(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  const std::size_t least = bytes - std::min(bytes, longest_character - 1);
  while (bytes > least && continues_character(text[text.size() - bytes])) --bytes;
  return text.substr(text.size() - bytes);
}

std::string_view trim_padding(std::string_view text) {
  for (;;) {
    text = trim(text);
    if (text.empty() || static_cast<unsigned char>(text.front() | text.back()) < 0x80) return text;
    const std::size_t before = text.size();
    for (const std::string_view space : no_break_spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
    if (text.size() == before) return text;
  }
}

void make_spaces_plain(std::string& text) {
  if (text.find('\xC2') == std::string::npos && text.find('\xE2') == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const auto space = std::ranges::find_if(
        no_break_spaces, [&](std::string_view one) { return rest.starts_with(one); });
    const bool is_plain = space == no_break_spaces.end();
    plain += is_plain ? rest.front() : ' ';
    rest.remove_prefix(is_plain ? 1 : space->size());
  }
  text = std::move(plain);
}

}  // namespace hostfit
