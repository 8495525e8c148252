#include "support/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

// An ordered object finds a key by walking its list, so a huge one would be slow to use.
constexpr std::size_t max_keys = 1024;

/// An iterator that tells how far the parser has read, which the parser itself does not.
struct Cursor {
  // NOLINTBEGIN(readability-identifier-naming)
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  const char* at;
  const char** reached;

  reference operator*() const { return *at; }
  Cursor& operator++() {
    *reached = at++;
    return *this;
  }
  bool operator==(const Cursor&) const = default;
};

/// Builds a value, and stops at the first fault or at a wanted value. The library's own builder
/// knows no limits, and copies all that an ordered object holds each time that the object grows.
class Builder : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(std::string_view wanted = {}) : wanted_(wanted) {}

  /// The line on which it stopped, or 0 when it reached the end.
  int read(std::string_view text) {
    const char* const first = std::to_address(text.begin());
    const char* reached = first;
    if (Json::sax_parse(Cursor{first, &reached}, Cursor{first + text.size(), &reached}, this)) {
      return 0;
    }
    return 1 + static_cast<int>(std::count(first, reached, '\n'));
  }

  Json take() { return std::move(result_); }
  [[nodiscard]] const std::string& fault() const { return fault_; }

  bool null() override { return add_plain(nullptr); }
  bool boolean(bool value) override { return add_plain(value); }
  bool number_integer(number_integer_t value) override { return add_plain(value); }
  bool number_unsigned(number_unsigned_t value) override { return add_plain(value); }
  bool number_float(double value, const string_t& /*text*/) override { return add_plain(value); }
  bool string(string_t& value) override { return add_plain(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return descend(); }
  bool start_array(std::size_t /*size*/) override { return descend(); }
  bool end_array() override { return ascend(std::move(levels_.back().values)); }

  // Of two like keys, the later gives the value.
  bool end_object() override {
    Level& level = levels_.back();
    Json::object_t object;
    object.reserve(level.keys.size());
    std::map<std::string_view, Json*> places;
    for (std::size_t at = 0; at < level.keys.size(); ++at) {
      Json*& place = places[level.keys[at]];
      if (place == nullptr) place = &object.emplace_back(level.keys[at], nullptr).second;
      *place = std::move(level.values[at]);
    }
    return ascend(std::move(object));
  }

  bool key(string_t& name) override {
    levels_.back().keys.push_back(name);
    if (levels_.back().keys.size() <= max_keys) return true;
    fault_ = fmt::format("a JSON object has more than the limit of {} keys", max_keys);
    return false;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::detail::exception& error) override {
    // The library goes on to quote the text, which may hold a key.
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    const std::size_t cause = message.find(" - ");
    const std::size_t start = cause == std::string_view::npos ? message.find("] ") + 2 : cause + 3;
    fault_ = "is not valid JSON: " + printable(message.substr(start, 200));
    return false;
  }

 private:
  struct Level {
    /// The way from here to the wanted value, if that lies inside.
    std::optional<std::string_view> way;
    std::vector<std::string> keys;
    Json::array_t values;
  };

  /// The way from the value that starts now to the wanted one, which is empty when it is that one.
  [[nodiscard]] std::optional<std::string_view> way_on() const {
    if (levels_.empty()) return wanted_.empty() ? std::nullopt : std::optional(wanted_);
    const Level& level = levels_.back();
    if (!level.way) return std::nullopt;
    const std::string step =
        '/' + (level.keys.empty() ? std::to_string(level.values.size()) : level.keys.back());
    if (!level.way->starts_with(step)) return std::nullopt;
    return level.way->substr(step.size());
  }

  void add(Json value) {
    if (levels_.empty()) {
      result_ = std::move(value);
    } else {
      levels_.back().values.push_back(std::move(value));
    }
  }

  bool add_plain(Json value) {
    if (way_on() == std::string_view()) return false;
    add(std::move(value));
    return true;
  }

  bool descend() {
    const std::optional<std::string_view> way = way_on();
    if (way == std::string_view()) return false;
    levels_.push_back({.way = way});
    if (std::ssize(levels_) <= max_json_depth) return true;
    fault_ = fmt::format("JSON nests deeper than the limit of {} levels", max_json_depth);
    return false;
  }

  bool ascend(Json value) {
    levels_.pop_back();
    add(std::move(value));
    return true;
  }

  std::string_view wanted_;
  std::vector<Level> levels_;
  Json result_;
  std::string fault_;
};

/// JSON allows U+007F to U+009F as they are, but terminals obey them.
std::string with_controls_escaped(std::string json) {
  if (json.find('\xC2') == std::string::npos && json.find('\x7F') == std::string::npos) return json;
  std::string escaped;
  escaped.reserve(json.size());
  for (std::size_t at = 0; at < json.size(); ++at) {
    const bool starts_c1 = json[at] == '\xC2' && static_cast<unsigned char>(json[at + 1]) < 0xA0;
    if (starts_c1) ++at;
    if (starts_c1 || json[at] == '\x7F') {
      escaped += fmt::format("\\u{:04x}", static_cast<unsigned char>(json[at]));
    } else {
      escaped += json[at];
    }
  }
  return escaped;
}

}  // namespace

Json parse_json(std::string_view text, std::string_view file) {
  Builder builder;
  if (const int line = builder.read(DecodedText(text, file).view())) {
    throw InputError({std::string(file), line, builder.fault()});
  }
  return builder.take();
}

int line_in_json(std::string_view text, std::string_view pointer) {
  return Builder(pointer).read(DecodedText(text, {}).view());
}

std::string to_json_line(const Json& value) {
  return with_controls_escaped(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string to_json_indented(const Json& value) {
  return with_controls_escaped(value.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace hostfit
