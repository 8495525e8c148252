#include <nlohmann/json.hpp>

#include "formats/xml/gate.hpp"
#include "support/encoding.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

bool is_utf8(std::string_view text) {
  while (const std::size_t length = utf8_length(text)) text.remove_prefix(length);
  return text.empty();
}

void feed_encoding(std::string_view input) {
  const std::string shown = printable(input);
  require(is_utf8(shown) && !contains(shown, "\x1B") && !contains(shown, "\u009B"),
          "printable text is UTF-8 without controls");
  const DecodedText decoded(input, "input");
  require(!is_utf8(decoded.view()) || is_utf8(xml::value_of(decoded.view())),
          "references become whole characters");

  constexpr std::size_t piece_bytes = 301;
  StreamDecoder decoder;
  std::string text;
  for (std::size_t at = 0; at < input.size(); at += piece_bytes) {
    const std::size_t from = text.size();
    text += input.substr(at, piece_bytes);
    decoder.decode(text, from);
  }
  decoder.decode(text, text.size());
}

void feed_json(std::string_view input) {
  const Json json = parse_json(input, "input");
  require(parse_json(to_json_line(json), "output") == json, "written JSON reads the same");
}

}  // namespace

std::vector<Target> text_targets() {
  return {{"encoding", feed_encoding}, {"json", feed_json, {"tests/data/formats"}}};
}

}  // namespace hostfit::fuzz
