#include <fmt/core.h>

#include <algorithm>

#include "reading/definition.hpp"
#include "reading/values.hpp"

// BOINC's way with a plan class file: nesting is never checked, whatever tag follows a value is
// taken for its end, and a value that does not parse is dropped without a word.
namespace hostfit::engine {
namespace {

using Kind = xml::Tag::Kind;

class BoincReader {
 public:
  explicit BoincReader(const xml::Document& document)
      : document_(document), tokens_(tokens_of(document.text())) {}

  ClassFile read() {
    // What is not XML at all is bad input in any dialect.
    if (tokens_.empty()) xml::root_of(document_);
    if (!tokens_.front().opens("plan_classes")) {
      spoil(line_of(tokens_.front()), "the root is not <plan_classes>");
    }
    while (next_ < tokens_.size()) {
      const Token& token = tokens_[next_++];
      if (token.closes("plan_classes")) return std::move(file_);
      if (token.opens("plan_class")) read_class(token);
    }
    spoil(line_of(tokens_.back()), "</plan_classes> is missing");
    return std::move(file_);
  }

 private:
  [[nodiscard]] int line_of(const Token& token) const { return document_.line_of(token.tag.whole); }

  void spoil(int line, std::string_view cause) {
    if (file_.spoiled) return;
    file_.spoiled = true;
    file_.errors = {error_at(line, "spoiled",
                             fmt::format("{}, so BOINC refuses every class of the file", cause))};
  }

  void read_class(const Token& opening) {
    if (file_.definitions.size() == max_classes) {
      document_.fail(opening.tag.whole,
                     fmt::format("there are more classes than the limit of {}", max_classes));
    }
    Definition& definition = file_.definitions.emplace_back();
    definition.line = line_of(opening);
    while (next_ < tokens_.size()) {
      const Token& token = tokens_[next_++];
      if (token.closes("plan_class")) return;
      const Tag* const tag = find_tag(token.tag.name);
      if (token.tag.kind == Kind::close || tag == nullptr || tag->origin != Origin::boinc) continue;
      if (definition.settings.size() == max_tags_in_class) {
        document_.fail(token.tag.whole, fmt::format("the class has more tags than the limit of {}",
                                                    max_tags_in_class));
      }
      read_setting(token, *tag, definition);
    }
    spoil(definition.line, "<plan_class> is left open");
  }

  void read_setting(const Token& token, const Tag& tag, Definition& definition) {
    Setting setting{.tag = &tag, .line = line_of(token)};
    const bool empty = token.tag.kind == Kind::empty;
    if (!empty) {
      // BOINC takes what follows a comment in the middle of a value for its closing tag.
      const std::optional<std::string> cut_short = token.text_before_split();
      setting.text = cut_short.value_or(token.text()).substr(0, boinc_text_bytes);
      const bool closed = !cut_short && next_ < tokens_.size() && tokens_[next_].closes(tag.name);
      if (!cut_short && next_ < tokens_.size()) ++next_;
      if (!closed && tag.type != Type::text) return;
    }
    if (!read_value(setting, empty, definition)) return;
    if (tag.name == tags::name) definition.name = setting.text;
    definition.settings.push_back(std::move(setting));
  }

  bool read_value(Setting& setting, bool empty, Definition& definition) {
    const Type type = setting.tag->type;
    if (type == Type::regex) return read_regex(setting, definition);
    if (type == Type::text || type == Type::feature) return true;
    if (empty) {
      setting.number = 1;
      return type == Type::flag;
    }
    if (type == Type::real) {
      const std::optional<double> number = parse_c_real(setting.text);
      setting.number = number.value_or(0);
      return number.has_value();
    }
    const std::optional<std::int64_t> number = parse_c_integer(setting.text);
    setting.number = static_cast<std::int32_t>(number.value_or(0));
    return number && (type != Type::flag || !setting.text.empty());
  }

  bool read_regex(Setting& setting, Definition& definition) {
    const auto cause = [&](const std::exception& error) {
      return fmt::format("<{}> is no usable regex ({})", setting.tag->name, error.what());
    };
    try {
      setting.regex = regexes_.compile(setting.text);
    } catch (const CostlyRegex& error) {
      definition.errors = {error_at(setting.line, "bad-regex", cause(error))};
    } catch (const std::invalid_argument& error) {
      spoil(setting.line, cause(error));
    }
    return setting.regex != nullptr;
  }

  const xml::Document& document_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  RegexPool regexes_;
  ClassFile file_;
};

}  // namespace

ClassFile read_class_file_as_boinc(const xml::Document& document) {
  return BoincReader(document).read();
}

}  // namespace hostfit::engine
