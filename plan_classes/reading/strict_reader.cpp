#include <fmt/core.h>

#include <algorithm>

#include "reading/definition.hpp"
#include "reading/values.hpp"
#include "support/text.hpp"

// The files that admins have are often not well-formed, and each mistake must be pinned to its own
// line and class. So this reader works on the gate's tags, and picks up again after a fault.
namespace hostfit::engine {
namespace {

using Kind = xml::Tag::Kind;

constexpr std::size_t npos = std::string_view::npos;

/// Enough to act on; a file that is all mistakes must not cost a message for each.
constexpr std::size_t max_errors_in_one_place = 20;

bool is_container(const Tag& tag) { return tag.type == Type::group || tag.type == Type::record; }

bool may_be_written(const Tag& tag) {
  return tag.origin != Origin::implied && tag.origin != Origin::stock;
}

class StrictReader {
 public:
  StrictReader(const xml::Document& document, std::string_view content)
      : document_(document), content_(content), tokens_(tokens_of(content)) {}

  ClassFile read() {
    while (!at_end()) {
      if (peek().opens("plan_class")) {
        read_class();
      } else {
        skip_stray_tags();
      }
    }
    report_open_comment();
    return std::move(file_);
  }

 private:
  [[nodiscard]] bool at_end() const { return next_ == tokens_.size(); }
  [[nodiscard]] bool at_class_end() const { return at_end() || peek().tag.name == "plan_class"; }
  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  const Token& take() { return tokens_[next_++]; }
  [[nodiscard]] int line_of(const Token& token) const { return document_.line_of(token.tag.whole); }

  bool take_closing(std::string_view name) {
    if (at_end() || !peek().closes(name)) return false;
    ++next_;
    return true;
  }

  [[nodiscard]] bool wants_errors() const {
    return file_.definitions.back().errors.size() < max_errors_in_one_place;
  }

  void fail(LintFinding error) {
    if (wants_errors()) file_.definitions.back().errors.push_back(std::move(error));
  }

  void skip_stray_tags() {
    const Token& first = take();
    while (!at_end() && !peek().opens("plan_class")) ++next_;
    if (file_.errors.size() == max_errors_in_one_place) return;
    const bool lost_opening =
        &first != &tokens_[next_ - 1] && tokens_[next_ - 1].closes("plan_class");
    file_.errors.push_back(error_at(
        line_of(first), "stray-tag",
        fmt::format("{} stands outside any class, and is ignored", in_quotes(first.tag.whole)),
        lost_opening ? "put <plan_class> before it" : "move it into a <plan_class>, or remove it"));
  }

  /// Such a comment hides all that follows, so it lies after the last tag.
  void report_open_comment() {
    const std::string_view tail = tokens_.empty() ? content_ : tokens_.back().after;
    const std::size_t last_end = tail.rfind("-->");
    const std::size_t start = tail.find("<!--", last_end == npos ? 0 : last_end);
    if (start == npos) return;
    file_.errors.push_back(error_at(document_.line_of(tail.substr(start)), "unclosed-tag",
                                    "the comment is never closed, and hides the rest of the file",
                                    "end it with -->"));
  }

  /// Words between tags are harmless, but a tag that lost a bracket is a condition lost.
  void report_broken_tag() {
    const Token& previous = tokens_[next_ - 1];
    if (previous.after.find_first_of("<>") == npos || !wants_errors()) return;
    const std::string text = previous.text();
    const std::vector<std::string_view> words = split_words(text);
    const auto broken = std::ranges::find_if(
        words, [](std::string_view word) { return word.find_first_of("<>") != npos; });
    if (broken == words.end()) return;
    const std::size_t at = previous.after.find(*broken);
    fail(error_at(document_.line_of(previous.after.substr(at == npos ? 0 : at)), "stray-tag",
                  fmt::format("{} is no whole tag", in_quotes(*broken)),
                  "mend its brackets, or put it in a comment"));
  }

  void read_class() {
    if (file_.definitions.size() == max_classes) {
      document_.fail(peek().tag.whole,
                     fmt::format("there are more classes than the limit of {}", max_classes));
    }
    const int line = line_of(take());
    Definition& definition = file_.definitions.emplace_back();
    definition.line = line;
    tags_in_class_ = 0;
    read_members(definition.settings, nullptr, 0);
    if (!take_closing("plan_class")) {
      fail(error_at(line, "unclosed-tag", "<plan_class> is never closed",
                    "end the class with </plan_class>"));
    }
    for (const Setting& setting : definition.settings) {
      if (setting.tag->name == tags::name) definition.name = setting.text;
    }
    if (definition.name.empty()) {
      fail(error_at(line, "no-name", "the class has no name", "add <name>NAME</name>"));
    }
  }

  /// Reads up to the end of `parent`, or of the class when that is null.
  void read_members(std::vector<Setting>& members, const Tag* parent, int depth) {
    const auto at_parent_end = [&] { return parent != nullptr && peek().closes(parent->name); };
    for (report_broken_tag(); !at_class_end() && !at_parent_end(); report_broken_tag()) {
      const Token& token = take();
      const Tag* const tag = find_tag(token.tag.name);
      if (++tags_in_class_ > max_tags_in_class) {
        fail(error_at(
            line_of(token), "limit",
            fmt::format("the class has more tags than the limit of {}", max_tags_in_class)));
        while (!at_class_end()) ++next_;
      } else if (token.tag.kind == Kind::close) {
        fail(error_at(line_of(token), "stray-tag",
                      fmt::format("{} closes nothing", in_quotes(token.tag.whole)),
                      "add its opening tag, or remove it"));
      } else if (tag == nullptr || !may_be_written(*tag)) {
        if (wants_errors()) fail(unknown_tag(token.tag.name, line_of(token)));
        skip_element(token);
      } else if (std::optional<Setting> setting = read_setting(token, *tag, depth)) {
        if (fits(*setting, parent)) members.push_back(std::move(*setting));
      } else {
        file_.definitions.back().unread.push_back(tag);
      }
    }
  }

  /// Passes over the element if it is closed within the class, so that it costs one error.
  void skip_element(const Token& token) {
    if (token.tag.kind == Kind::empty) return;
    const std::size_t end = std::min(tokens_.size(), next_ + max_tags_in_class);
    for (std::size_t at = next_; at < end && tokens_[at].tag.name != "plan_class"; ++at) {
      if (!tokens_[at].closes(token.tag.name)) continue;
      next_ = at + 1;
      return;
    }
  }

  bool fits(const Setting& setting, const Tag* parent) {
    const Tag& tag = *setting.tag;
    const bool in_record = parent != nullptr && parent->type == Type::record;
    std::string_view problem;
    if (in_record && tag.origin != Origin::part && tag.name != tags::device_name_regex) {
      problem = "cannot stand inside <exclude_driver>";
    } else if (!in_record && tag.origin == Origin::part) {
      problem = "belongs inside <exclude_driver>";
    } else if (!in_record && parent != nullptr &&
               (!tag.is_condition() || tag.name == tags::opencl)) {
      problem = "applies to the whole class, and cannot stand inside a group";
    } else {
      return true;
    }
    fail(error_at(setting.line, "misplaced-tag", fmt::format("<{}> {}", tag.name, problem),
                  "move it"));
    return false;
  }

  std::optional<Setting> read_setting(const Token& token, const Tag& tag, int depth) {
    Setting setting{.tag = &tag, .line = line_of(token)};
    const bool empty = token.tag.kind == Kind::empty;
    if (is_container(tag)) {
      if (!read_container(setting, empty, depth)) return std::nullopt;
      return setting;
    }
    if (!empty) setting.text = token.text();
    if (!empty && !take_closing(tag.name)) {
      report_unclosed(setting);
      // Its name and its device still tell which class refuses, and for which resource.
      return tag.type == Type::text ? std::optional(setting) : std::nullopt;
    }
    std::optional<LintFinding> problem = read_value(setting, empty, regexes_);
    if (!problem) return setting;
    fail(std::move(*problem));
    return std::nullopt;
  }

  bool read_container(Setting& setting, bool empty, int depth) {
    const std::string_view name = setting.tag->name;
    if (depth == max_group_depth) {
      fail(error_at(setting.line, "limit",
                    fmt::format("groups nest deeper than the limit of {}", max_group_depth)));
      while (!at_class_end()) ++next_;
      return false;
    }
    const std::size_t earlier_errors = file_.definitions.back().errors.size();
    if (!empty) read_members(setting.members, setting.tag, depth + 1);
    if (!empty && !take_closing(name)) {
      fail(error_at(setting.line, "unclosed-tag", fmt::format("<{}> is never closed", name),
                    fmt::format("end it with </{}>", name)));
    }
    const bool is_record = setting.tag->type == Type::record;
    const bool has_content = is_record ? setting.member(tags::from) || setting.member(tags::to)
                                       : !setting.members.empty();
    if (!has_content && file_.definitions.back().errors.size() == earlier_errors) {
      fail(error_at(setting.line, "bad-value", fmt::format("<{}> says nothing", name),
                    is_record ? "give it <from>, <to> or both" : "put conditions inside it"));
    }
    return has_content;
  }

  void report_unclosed(const Setting& setting) {
    const std::string_view name = setting.tag->name;
    std::string fix = fmt::format("end it with </{}>", name);
    if (!at_end() && peek().opens(name)) {
      fix = fmt::format("its closing tag lacks the slash: write </{}>", name);
      ++next_;
    } else if (setting.tag->type == Type::flag && setting.text.empty()) {
      fix = fmt::format("write <{}/>", name);
    } else if (!at_class_end() && peek().tag.kind == Kind::close && !is_container_end()) {
      fix = fmt::format("write </{}> instead of {}", name, printable(take().tag.whole));
    }
    fail(error_at(setting.line, "unclosed-tag", fmt::format("<{}> is not closed", name), fix));
  }

  [[nodiscard]] bool is_container_end() const {
    const Tag* const tag = find_tag(peek().tag.name);
    return tag != nullptr && is_container(*tag);
  }

  const xml::Document& document_;
  std::string_view content_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t tags_in_class_ = 0;
  RegexPool regexes_;
  ClassFile file_;
};

}  // namespace

ClassFile read_class_file(const xml::Document& document) {
  const xml::Block root = xml::root_of(document);
  if (root.name != "plan_classes") {
    document.fail(root.whole, fmt::format("the root is <{}>, not <plan_classes>; put the classes "
                                          "between <plan_classes> and </plan_classes>",
                                          root.name));
  }
  return StrictReader(document, root.content).read();
}

}  // namespace hostfit::engine
