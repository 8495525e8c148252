#include "formats/json_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "support/text.hpp"

namespace hostfit {
namespace {

/// In a damaged file, a key may stand where another value should.
std::string quoted_unless_long(std::string_view text) {
  constexpr std::size_t longest_word = 24;
  return text.size() > longest_word ? "a long text" : in_quotes(text);
}

template <class Integer>
void read_integer(const Json& json, Integer& value, const JsonPath& path) {
  if (json.is_number_unsigned()
          ? std::in_range<Integer>(json.get<std::uint64_t>())
          : json.is_number_integer() && std::in_range<Integer>(json.get<std::int64_t>())) {
    value = json.get<Integer>();
    return;
  }
  // Tools that keep every number as a real write 16.0.
  if (json.is_number_float()) {
    const Json whole = JsonForm::write(json.get<double>());
    if (whole.is_number_integer()) return read_integer(whole, value, path);
  }
  using Limits = std::numeric_limits<Integer>;
  path.fail(json, fmt::format("a whole number from {} to {}", Limits::min(), Limits::max()));
}

template <class T>
void read_parsed(const Json& json, T& value, const JsonPath& path, std::string_view expected) {
  const auto parsed = json.is_string() ? T::parse(json.get<std::string>()) : std::nullopt;
  if (!parsed) path.fail(json, expected);
  value = *parsed;
}

/// The innermost step of `path` at which `member` is set, or null.
const JsonPath* nearest_with(const JsonPath& path, auto member) {
  const JsonPath* step = &path;
  while (step != nullptr && !(step->*member)) step = step->parent;
  return step;
}

}  // namespace

std::string JsonPath::pointer() const {
  if (parent == nullptr) return {};
  return fmt::format("{}/{}", parent->pointer(), key.empty() ? std::to_string(index) : key);
}

void JsonPath::fail(const Json& value, std::string_view expected) const {
  const std::string shown = value.is_string()       ? quoted_unless_long(value.get<std::string>())
                            : value.is_structured() ? std::string("an ") + value.type_name()
                                                    : to_json_line(value);
  const std::string where = parent == nullptr ? "the JSON" : pointer();
  throw JsonValueError(pointer(), fmt::format("{} is {}, which is not {}", where, shown, expected));
}

InputError JsonValueError::located(std::string_view text, std::string_view file) const {
  return InputError({std::string(file), std::max(line_in_json(text, pointer_), 1), what()});
}

Json JsonForm::write(double value) {
  constexpr double largest_exact_integer = 9007199254740992.0;
  const bool whole = std::abs(value) < largest_exact_integer && std::trunc(value) == value;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json JsonForm::write(const Version& value) { return to_string(value); }
Json JsonForm::write(const PciAddress& value) { return to_string(value); }

void JsonForm::read(const Json& json, std::string& value, const JsonPath& path) {
  if (!json.is_string()) path.fail(json, "text");
  value = json.get<std::string>();
}

void JsonForm::read(const Json& json, bool& value, const JsonPath& path) {
  if (!json.is_boolean()) path.fail(json, "true or false");
  value = json.get<bool>();
}

void JsonForm::read(const Json& json, int& value, const JsonPath& path) {
  read_integer(json, value, path);
}

void JsonForm::read(const Json& json, std::int64_t& value, const JsonPath& path) {
  read_integer(json, value, path);
}

void JsonForm::read(const Json& json, std::uint32_t& value, const JsonPath& path) {
  read_integer(json, value, path);
}

void JsonForm::read(const Json& json, std::uint64_t& value, const JsonPath& path) {
  read_integer(json, value, path);
}

void JsonForm::read(const Json& json, double& value, const JsonPath& path) {
  if (!json.is_number()) path.fail(json, "a number");
  value = json.get<double>();
}

void JsonForm::read(const Json& json, Version& value, const JsonPath& path) {
  read_parsed(json, value, path, "a version such as \"8.0.2\"");
}

void JsonForm::read(const Json& json, PciAddress& value, const JsonPath& path) {
  read_parsed(json, value, path, "a PCI address such as \"0000:01:00.0\"");
}

bool JsonForm::is_blank(const Json& value) {
  return value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

void JsonForm::put(Json& object, std::string_view key, Json value) {
  static constexpr auto always_present = name_list(
      "name", "vendor", "platform_vendor", "driver_version", "peak_flops", "verified", "detail");
  if (is_blank(value) && std::ranges::find(always_present, key) == always_present.end()) return;
  object[std::string(key)] = std::move(value);
}

const Json* JsonForm::find(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::size_t JsonForm::list_length(const Json& json, const JsonPath& path) {
  if (!json.is_array()) path.fail(json, "a list");
  const JsonPath* const rule = nearest_with(path, &JsonPath::most_entries);
  const std::size_t limit = rule != nullptr ? rule->most_entries : max_host_devices;
  if (json.size() > limit) path.fail(json, fmt::format("within the limit of {} entries", limit));
  return json.size();
}

std::optional<std::size_t> JsonForm::read_choice(const Json& json,
                                                 std::span<const std::string_view> names,
                                                 const JsonPath& path) {
  for (std::size_t at = 0; json.is_string() && at < names.size(); ++at) {
    if (equals_any_case(json.get_ref<const std::string&>(), names[at])) return at;
  }
  const std::string expected = fmt::format("one of {}", fmt::join(names, ", "));
  const JsonPath* const rule = nearest_with(path, &JsonPath::unknown_names);
  if (rule == nullptr || !json.is_string()) path.fail(json, expected);
  if (rule->unknown_names->size() < max_host_devices) {
    rule->unknown_names->push_back(fmt::format("{} is {}, which is not {}", path.key,
                                               quoted_unless_long(json.get<std::string>()),
                                               expected));
  }
  return std::nullopt;
}

}  // namespace hostfit
