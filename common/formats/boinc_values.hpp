#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "formats/boinc_tags.hpp"
#include "formats/xml/tree.hpp"
#include "formats/xml/writer.hpp"

// How each type of field in boinc_tags.hpp is read and written.
namespace hostfit::boinc {

/// A block that holds only a value, with the readings of an `xml::Element`.
struct Leaf {
  const xml::Document& document;
  const xml::Block& block;

  [[nodiscard]] std::string_view name() const { return block.name; }
  [[nodiscard]] std::string text() const { return xml::value_of(block.content); }
  [[nodiscard]] std::int64_t integer() const { return xml::integer_of(document, block); }
  [[nodiscard]] double real() const { return xml::real_of(document, block); }
  [[nodiscard]] bool flag() const { return xml::flag_of(document, block); }
};

/// A count that is negative or has overflowed says nothing, so it reads as 0.
std::uint32_t count_in(const auto& from) {
  const std::int64_t value = from.integer();
  return std::in_range<std::uint32_t>(value) ? static_cast<std::uint32_t>(value) : 0;
}

template <class T>
std::optional<T> unless_zero(T value) {
  return value == T{} ? std::nullopt : std::optional(value);
}

void read(const auto& from, std::string& to) { to = from.text(); }
void read(const auto& from, bool& to) { to = from.flag(); }
void read(const auto& from, std::optional<bool>& to) { to = from.flag(); }
void read(const auto& from, Marker<bool> to) { to.on = from.flag(); }
void read(const auto& from, std::uint32_t& to) { to = count_in(from); }
void read(const auto& from, std::optional<std::uint32_t>& to) { to = unless_zero(count_in(from)); }
void read(const auto& from, std::optional<double>& to) { to = unless_zero(from.real()); }

/// A set of bits, where 0 is a real answer. Some drivers leave garbage in the high ones.
void read(const auto& from, std::optional<std::uint64_t>& to) {
  constexpr double past_largest = 18446744073709551616.0;
  const double bits = from.real();
  to = bits >= 0 && bits < past_largest ? std::optional(static_cast<std::uint64_t>(bits))
                                        : std::nullopt;
}

template <class Unit>
void read(const auto& from, std::optional<Quantity<Unit>>& to) {
  to = unless_zero(Quantity<Unit>{from.real()});
}

void read(const auto& from, Mebibytes<std::optional<Bytes>> to) {
  to.size = unless_zero(static_cast<double>(from.integer()) * mebibyte);
}

void read(const auto& from, Part<std::optional<Version>> to) {
  Version version = to.version.value_or(Version{});
  version.parts[to.index] = count_in(from);
  version.length = std::max({version.length, to.index + 1, std::size_t{2}});
  to.version = unless_zero(version);
}

void read(const auto& from, std::optional<ContainerEngine>& to) {
  const std::int64_t type = from.integer();
  if (type == 1 || type == 2) to = static_cast<ContainerEngine>(type - 1);
}

/// `name == tag`. Each element of a request meets dozens of these, and g++ leaves `==` as a call.
template <class Tag>
[[gnu::always_inline]] inline bool is_tag(std::string_view name, const Tag& tag) {
  if constexpr (std::is_array_v<Tag>) {
    return name.size() == sizeof tag - 1 && std::memcmp(&name.front(), tag, sizeof tag - 1) == 0;
  } else {
    return name == tag;
  }
}

/// Reads `from` into the field of `record` that has its tag, if any has.
void read_tag(const auto& from, auto& record) {
  const std::string_view name = from.name();
  visit_tags(record, [&](const auto& tag, auto&& field) {
    if (is_tag(name, tag)) read(from, field);
  });
}

void write(xml::Writer& out, const char* tag, const std::string& text);
void write(xml::Writer& out, const char* tag, bool flag);
void write(xml::Writer& out, const char* tag, Marker<const bool> marker);
void write(xml::Writer& out, const char* tag, std::uint32_t count);
void write(xml::Writer& out, const char* tag, std::uint64_t bits);
void write(xml::Writer& out, const char* tag, double number);
void write(xml::Writer& out, const char* tag, Flops speed);
void write(xml::Writer& out, const char* tag, Bytes size);
void write(xml::Writer& out, const char* tag, Mebibytes<const std::optional<Bytes>> field);
void write(xml::Writer& out, const char* tag, Part<const std::optional<Version>> field);
void write(xml::Writer& out, const char* tag, ContainerEngine engine);

template <class T>
void write(xml::Writer& out, const char* tag, const std::optional<T>& value) {
  if (value) write(out, tag, *value);
}

void write_tags(xml::Writer& out, const auto& record) {
  visit_tags(record, [&](const char* tag, const auto& field) { write(out, tag, field); });
}

}  // namespace hostfit::boinc
