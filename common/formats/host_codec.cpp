#include "formats/host_codec.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include "formats/host_fields.hpp"
#include "hostfit/common/errors.hpp"
#include "model/enum_names.hpp"

namespace hostfit {
namespace {

static_assert(std::endian::native == std::endian::little, "reals are stored as their bytes");

template <class T>
concept Counted = std::is_integral_v<T> || std::is_enum_v<T>;

class Encoder {
 public:
  std::string bytes;

  /// Seven bits a byte, the lowest first.
  void put(Counted auto value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7U) bytes += static_cast<char>(rest | 0x80U);
    bytes += static_cast<char>(rest);
  }

  void put(double value) {
    const auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
    bytes.append(raw.data(), raw.size());
  }

  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }

  void put(const Version& version) {
    put(version.length);
    for (std::size_t part = 0; part < version.length; ++part) put(version.parts[part]);
  }

  void put(const PciAddress& address) {
    for (const auto part : {address.domain, address.bus, address.device, address.function})
      put(part);
  }

  template <class Unit>
  void put(Quantity<Unit> amount) {
    put(amount.value);
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }

  template <Record T>
  void put(const T& record) {
    std::size_t count = 0;
    visit_fields(record, [&](const char* /*name*/, const auto& /*field*/) { ++count; });
    put(count);
    visit_fields(record, [this](const char* /*name*/, const auto& field) { this->put(field); });
  }
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  void finish() const { require(rest_.empty()); }

  template <Counted T>
  void get(T& value) {
    const std::uint64_t number = next_number();
    if constexpr (std::is_enum_v<T>) require(number < names_of(T{}).size());
    value = static_cast<T>(number);
  }

  void get(double& value) { std::memcpy(&value, &take(sizeof value).front(), sizeof value); }
  void get(std::string& text) { text = take(next_number()); }

  void get(Version& version) {
    version = {};
    get(version.length);
    require(version.length <= version.parts.size());
    for (std::size_t part = 0; part < version.length; ++part) get(version.parts[part]);
  }

  void get(PciAddress& address) {
    for (auto* part : {&address.domain, &address.bus, &address.device, &address.function})
      get(*part);
  }

  template <class Unit>
  void get(Quantity<Unit>& amount) {
    get(amount.value);
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (next_number() == 0) {
      value.reset();
    } else {
      get(value ? *value : value.emplace());
    }
  }

  template <class T>
  void get(std::vector<T>& values) {
    const std::uint64_t count = next_number();
    // Far past what any release has stored. Damage must not make us reserve gigabytes.
    constexpr std::uint64_t most_entries = 4096;
    require(count <= rest_.size() && count <= most_entries);
    values.resize(static_cast<std::size_t>(count));
    for (T& value : values) get(value);
  }

  template <Record T>
  void get(T& record) {
    std::uint64_t stored = next_number();
    std::uint64_t known = 0;
    visit_fields(record, [&](const char* /*name*/, const auto& /*field*/) { ++known; });
    require(stored <= known);
    if (stored < known) record = T{};
    visit_fields(record, [&](const char* /*name*/, auto& field) {
      if (stored == 0) return;
      --stored;
      this->get(field);
    });
  }

 private:
  static void require(bool intact) {
    if (!intact) throw InputError("a stored host is damaged, or comes from a later release");
  }

  std::string_view take(std::uint64_t length) {
    require(length <= rest_.size());
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(length));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t next_number() {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const auto byte = static_cast<unsigned char>(take(1).front());
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
  }

  std::string_view rest_;
};

}  // namespace

std::string encode_host(const Host& host) {
  Encoder encoder;
  encoder.bytes.reserve(4096);
  encoder.put(host);
  return std::move(encoder.bytes);
}

void decode_host(std::string_view bytes, Host& host) {
  Decoder decoder(bytes);
  decoder.get(host);
  decoder.finish();
}

}  // namespace hostfit
