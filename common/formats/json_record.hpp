#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/record.hpp"
#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/enum_names.hpp"
#include "support/json.hpp"

// JSON for any record (see record.hpp). Unknown keys are skipped and absent ones keep their
// defaults, so that old and new programs understand each other.
namespace hostfit {

/// Where a value stands, kept as a chain so that a path is only spelled out for an error.
struct JsonPath {
  const JsonPath* parent = nullptr;
  std::string_view key;
  std::size_t index = 0;
  /// For each list in and below this value. With 0 the parent's holds, or `max_host_devices`.
  std::size_t most_entries = 0;
  /// Where set, a name in or below this value that its enum lacks is noted here, and is no error.
  std::vector<std::string>* unknown_names = nullptr;

  [[nodiscard]] std::string pointer() const;
  [[noreturn]] void fail(const Json& value, std::string_view expected) const;
};

class JsonValueError : public InputError {
 public:
  JsonValueError(std::string pointer, const std::string& message)
      : InputError(message), pointer_(std::move(pointer)) {}

  /// The same error, with the file and the line of `text` that the value stands on.
  [[nodiscard]] InputError located(std::string_view text, std::string_view file) const;

 private:
  std::string pointer_;
};

/// The overloads are members so that each can call any other, whatever their order.
struct JsonForm {
  static Json write(const std::string& value) { return value; }
  static Json write(std::integral auto value) { return value; }
  static Json write(double value);
  static Json write(const Version& value);
  static Json write(const PciAddress& value);
  static Json write(const Gpu& gpu);
  static Json write(const Host& host);

  template <class Unit>
  static Json write(Quantity<Unit> amount) {
    return write(amount.value);
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  static Json write(Enum value) {
    return name_of(value);
  }

  template <class T>
  static Json write(const std::optional<T>& value) {
    return value ? write(*value) : Json();
  }

  template <class T>
  static Json write(const std::vector<T>& values) {
    Json list = Json::array();
    for (const T& value : values) list.push_back(write(value));
    return list;
  }

  template <class Order>
  static Json write(const std::map<std::string, std::string, Order>& texts) {
    return texts;
  }
  template <Record T>
  static Json write(const T& record) {
    Json object = Json::object();
    visit_fields(record,
                 [&](const char* key, const auto& value) { put(object, key, write(value)); });
    return object;
  }

  static void read(const Json& json, std::string& value, const JsonPath& path);
  static void read(const Json& json, bool& value, const JsonPath& path);
  static void read(const Json& json, int& value, const JsonPath& path);
  static void read(const Json& json, std::int64_t& value, const JsonPath& path);
  static void read(const Json& json, std::uint32_t& value, const JsonPath& path);
  static void read(const Json& json, std::uint64_t& value, const JsonPath& path);
  static void read(const Json& json, double& value, const JsonPath& path);
  static void read(const Json& json, Version& value, const JsonPath& path);
  static void read(const Json& json, PciAddress& value, const JsonPath& path);
  static void read(const Json& json, OpenclDevice& device, const JsonPath& path);
  static void read(const Json& json, Gpu& gpu, const JsonPath& path);
  /// Holds it to the limits of host_limits.hpp.
  static void read(const Json& json, Host& host, const JsonPath& path);

  template <class Unit>
  static void read(const Json& json, Quantity<Unit>& amount, const JsonPath& path) {
    read(json, amount.value, path);
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  static void read(const Json& json, Enum& value, const JsonPath& path) {
    constexpr auto names = names_of(Enum{});
    const std::optional<std::size_t> choice = read_choice(json, names, path);
    value = choice ? static_cast<Enum>(*choice) : stand_in_for_unknown(value);
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  static void read(const Json& json, std::optional<Enum>& value, const JsonPath& path) {
    constexpr auto names = names_of(Enum{});
    const std::optional<std::size_t> choice = read_choice(json, names, path);
    value = choice ? std::optional(static_cast<Enum>(*choice)) : std::nullopt;
  }

  // What a name from a later release is read as, so that it promises nothing.
  static Vendor stand_in_for_unknown(Vendor /*before*/) { return Vendor::other; }
  static DriverStatus stand_in_for_unknown(DriverStatus /*before*/) { return DriverStatus::failed; }
  static auto stand_in_for_unknown(auto before) { return before; }

  template <class T>
  static void read(const Json& json, std::optional<T>& value, const JsonPath& path) {
    read(json, value.emplace(), path);
  }

  template <class T>
  static void read(const Json& json, std::vector<T>& values, const JsonPath& path) {
    values.assign(list_length(json, path), T{});
    for (std::size_t at = 0; at < values.size(); ++at) read(json[at], values[at], {&path, {}, at});
  }

  template <class Order>
  static void read(const Json& json, std::map<std::string, std::string, Order>& texts,
                   const JsonPath& path) {
    if (!json.is_object()) path.fail(json, "an object");
    for (const auto& [key, text] : json.items()) read(text, texts[key], {&path, key});
  }
  template <Record T>
  static void read(const Json& json, T& record, const JsonPath& path) {
    if (!json.is_object()) path.fail(json, "an object");
    visit_fields(record, [&](const char* key, auto& value) { read_key(json, key, value, path); });
  }

  template <class T>
  static void read_key(const Json& object, const char* key, T& value, const JsonPath& path) {
    if (const Json* found = find(object, key)) read(*found, value, {&path, key});
  }

  /// Whether it is null or an empty text.
  static bool is_blank(const Json& value);
  /// Leaves out a blank value, unless scripts count on that key.
  static void put(Json& object, std::string_view key, Json value);
  /// Null when the key is absent or its value is null.
  static const Json* find(const Json& object, const char* key);
  static std::size_t list_length(const Json& json, const JsonPath& path);
  /// Nothing for an unknown name, where `path` allows one.
  static std::optional<std::size_t> read_choice(const Json& json,
                                                std::span<const std::string_view> names,
                                                const JsonPath& path);
};

/// Reads a record from JSON text. Throws `InputError`, which names `file` and the line.
template <class T>
T read_json(std::string_view text, std::string_view file) {
  T value{};
  try {
    JsonForm::read(parse_json(text, file), value, {});
  } catch (const JsonValueError& error) {
    throw error.located(text, file);
  }
  return value;
}

}  // namespace hostfit
