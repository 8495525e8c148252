#include "formats/xml/writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "formats/xml/gate.hpp"

namespace hostfit::xml {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t indent = 4;
constexpr std::size_t usual_size = 8192;
constexpr std::string_view end_of_tag = ">\n";

}  // namespace

Writer::Writer() { out_.reserve(usual_size); }

// The text grows once for each line, not for each piece.
void Writer::add_line(const auto&... pieces) {
  const std::size_t start = out_.size() + (indent * open_.size());
  out_.resize(start + (pieces.size() + ...), ' ');
  char* at = &out_[start];
  ((at = std::ranges::copy(pieces, at).out), ...);
  has_no_content_ = false;
}

void Writer::open(std::string_view name) {
  add_line("<"sv, name, end_of_tag);
  open_.push_back(name);
  has_no_content_ = true;
}

// In single quotes, so that JSON stays readable.
void Writer::attribute(std::string_view name, std::string_view value) {
  std::string quoted;
  for (const char c : escape(value)) quoted += c == '\'' ? "&apos;" : std::string(1, c);
  out_.insert(out_.size() - end_of_tag.size(), fmt::format(" {}='{}'", name, quoted));
}

void Writer::close() {
  const std::string_view name = open_.back();
  open_.pop_back();
  if (has_no_content_) {
    out_.insert(out_.size() - end_of_tag.size(), "/");
    has_no_content_ = false;
  } else {
    add_line("</"sv, name, end_of_tag);
  }
}

void Writer::verbatim(std::string_view name, std::string_view content) {
  add_line("<"sv, name, ">"sv, content, "</"sv, name, end_of_tag);
}

void Writer::lines(std::string_view name, std::string_view content) {
  add_line("<"sv, name, end_of_tag, content, "</"sv, name, end_of_tag);
}

void Writer::text(std::string_view name, std::string_view value) {
  if (needs_escaping(value)) {
    verbatim(name, escape(value));
  } else {
    verbatim(name, value);
  }
}

void Writer::integer(std::string_view name, std::int64_t value) {
  const fmt::format_int digits(value);
  verbatim(name, {digits.data(), digits.size()});
}

void Writer::real(std::string_view name, double value) {
  std::array<char, 32> digits;
  verbatim(name, {digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value)});
}

void Writer::empty(std::string_view name) { add_line("<"sv, name, "/"sv, end_of_tag); }

}  // namespace hostfit::xml
