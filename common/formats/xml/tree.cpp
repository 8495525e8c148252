#include "formats/xml/tree.hpp"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <vector>

#include "support/text.hpp"

namespace hostfit::xml {
namespace {

/// Also reads "4.000000", which is how BOINC writes some counts.
std::optional<std::int64_t> to_integer(std::string_view text) {
  if (text.empty()) return 0;
  if (text.starts_with("0x")) return parse_integer(text.substr(2), 16);
  const std::size_t dot = text.find('.');
  const bool whole = text.find_first_not_of('0', dot + 1) == std::string_view::npos;
  return parse_integer(whole ? text.substr(0, dot) : text);
}

/// A client whose benchmark divided by zero writes "nan", "inf" or, on Windows, "1.#INF00".
/// Those read as 0, which BOINC means as "unknown".
std::optional<double> to_real(std::string_view text) {
  const std::optional<double> value = parse_real(text);
  if (value) return std::isfinite(*value) ? *value : 0;
  return text.empty() || contains(text, "1.#") ? std::optional(0.0) : std::nullopt;
}

std::optional<bool> to_flag(std::string_view text) {
  const std::optional<std::int64_t> number = text.empty() ? 1 : to_integer(text);
  return number ? std::optional(*number != 0) : std::nullopt;
}

/// In a damaged file, an account key or a password's hash may stand where a number should.
std::string wrong_type(std::string_view name, std::string_view text, std::string_view expected) {
  constexpr std::size_t longest_number = 24;
  if (text.size() > longest_number || contains(text, "<")) {
    return fmt::format("<{}> does not hold {}", name, expected);
  }
  return fmt::format("<{}> holds {}, which is not {}", name, in_quotes(text), expected);
}

template <class T>
struct Reading {
  std::optional<T> (*convert)(std::string_view);
  std::string_view expected;

  [[nodiscard]] T of(const Element& element) const {
    if (const std::optional<T> value = convert(element.raw())) return *value;
    if (const std::optional<T> value = convert(trim_padding(element.text()))) return *value;
    element.fail(wrong_type(element.name(), element.raw(), expected));
  }

  [[nodiscard]] T of(const Document& document, const Block& block) const {
    const std::string_view text = trim(block.content);
    if (const std::optional<T> value = convert(text)) return *value;
    if (const std::optional<T> value = convert(trim_padding(value_of(text)))) return *value;
    // An element that is not closed may have run into another's text.
    document.fail(block.whole, wrong_type(block.name, block.closed ? text : block.whole, expected));
  }
};

constexpr Reading<std::int64_t> as_integer{to_integer, "a whole number"};
constexpr Reading<double> as_real{to_real, "a number"};
constexpr Reading<bool> as_flag{to_flag, "0 or 1"};

/// tinyxml2 blames the outermost element; the culprit is the innermost one left open.
void check_nesting(const Document& document, const Block& block) {
  std::vector<Tag> open;
  Scanner scanner(block.whole);
  while (const std::optional<Tag> tag = scanner.next()) {
    if (tag->kind == Tag::Kind::open) open.push_back(*tag);
    if (tag->kind != Tag::Kind::close) continue;
    if (open.empty() || open.back().name != tag->name) break;
    open.pop_back();
  }
  if (open.empty()) return;
  document.fail(open.back().whole, fmt::format("<{0}> is not closed by </{0}>", open.back().name));
}

std::string escape_stray_brackets(std::string_view text) {
  std::string mended;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : ' ');
    const bool stray =
        text[at] == '<' && std::isalpha(next) == 0 && !contains("_/!?", text.substr(at + 1, 1));
    mended += stray ? "&lt;" : text.substr(at, 1);
  }
  return mended;
}

/// tinyxml2 compares each attribute of a tag with all before it. This walks the text as tinyxml2
/// does, and finds the place of a tag that has too many.
std::optional<std::size_t> find_crowded_tag(std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  if (text.find('=') == none) return std::nullopt;
  for (std::size_t at = text.find('<'); at != none; at = text.find('<', at)) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<!--")) {
      at = text.find("-->", at + 4);
    } else if (rest.starts_with("<?")) {
      at = text.find("?>", at + 2);
    } else if (rest.starts_with("<!")) {
      at = text.find(rest.starts_with("<![CDATA[") ? "]]>" : ">", at);
    } else {
      const std::size_t start = at;
      for (int values = 0; (at = text.find_first_of(">\"'", at)) != none && text[at] != '>'; ++at) {
        if (++values > max_attributes) return start;
        at = std::min(text.find(text[at], at + 1), text.size());
      }
    }
  }
  return std::nullopt;
}

/// All the text of an element that comments or CDATA cut into pieces, not yet decoded.
std::string joined_text(const tinyxml2::XMLElement& element) {
  std::string joined;
  for (const auto* node = element.FirstChild(); node != nullptr; node = node->NextSibling()) {
    const tinyxml2::XMLText* const piece = node->ToText();
    if (piece == nullptr) continue;
    for (const char c : std::string_view(piece->Value())) {
      joined += c;
      if (c == '&' && piece->CData()) joined += "amp;";
    }
  }
  return joined;
}

}  // namespace

Element::Element(const Tree& tree, const tinyxml2::XMLElement* element)
    : tree_(&tree), element_(element), name_(element != nullptr ? element->Name() : "") {}

std::string_view Element::raw() const {
  const tinyxml2::XMLNode* const first = element_->FirstChild();
  if (first == nullptr) return {};
  const tinyxml2::XMLText* const text = first->ToText();
  const bool is_plain = text != nullptr && !text->CData() && first->NextSibling() == nullptr;
  if (is_plain) return trim_padding(text->Value());
  return trim_padding(tree_->joined_texts_.emplace_front(joined_text(*element_)));
}

std::string Element::text() const { return decode_text(raw()); }

std::string Element::attribute(const char* name) const {
  const char* const value = element_->Attribute(name);
  return value == nullptr ? std::string() : decode_text(value);
}

std::int64_t Element::integer() const { return as_integer.of(*this); }
double Element::real() const { return as_real.of(*this); }
bool Element::flag() const { return as_flag.of(*this); }

std::optional<Element> Element::child(const char* name) const {
  const tinyxml2::XMLElement* const found = element_->FirstChildElement(name);
  if (found == nullptr) return std::nullopt;
  return Element(*tree_, found);
}

Element::Iterator Element::begin() const {
  return Iterator({*tree_, element_->FirstChildElement()});
}

Element::Iterator Element::end() const { return Iterator({*tree_, nullptr}); }

Element::Iterator& Element::Iterator::operator++() {
  at_ = Element(*at_.tree_, at_.element_->NextSiblingElement());
  return *this;
}

Diagnostic Element::at(std::string message) const {
  Diagnostic diagnostic = tree_->document_.at(tree_->text_, std::move(message));
  diagnostic.line += element_->GetLineNum() - 1;
  return diagnostic;
}

void Element::fail(std::string message) const { throw InputError(at(std::move(message))); }

// tinyxml2 corrupts text that holds a bare `&`, so entities are left for `decode_text`.
Tree::Tree(const Document& document, const Block& block)
    : document_(document),
      text_(block.whole),
      parsed_(std::make_unique<tinyxml2::XMLDocument>(/*processEntities=*/false)) {
  const auto parses = [this](std::string_view text) {
    return !find_crowded_tag(text) &&
           parsed_->Parse(&text.front(), text.size()) == tinyxml2::XML_SUCCESS;
  };
  if (parses(text_)) return;
  check_nesting(document, block);
  if (parses(escape_stray_brackets(text_))) return;
  if (const std::optional<std::size_t> at = find_crowded_tag(text_)) {
    document.fail(text_.substr(*at),
                  fmt::format("a tag has more attributes than the limit of {}", max_attributes));
  }
  Diagnostic diagnostic = document.at(
      text_, fmt::format("<{}> is not well-formed XML ({})", block.name, parsed_->ErrorName()));
  diagnostic.line += std::max(parsed_->ErrorLineNum() - 1, 0);
  throw InputError(diagnostic);
}

Tree::~Tree() = default;

Element Tree::root() const { return {*this, parsed_->RootElement()}; }

std::int64_t integer_of(const Document& document, const Block& block) {
  return as_integer.of(document, block);
}

double real_of(const Document& document, const Block& block) { return as_real.of(document, block); }
bool flag_of(const Document& document, const Block& block) { return as_flag.of(document, block); }

}  // namespace hostfit::xml
