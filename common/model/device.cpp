#include "hostfit/common/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "model/enum_names.hpp"
#include "model/speed_tie.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

template <class Maker>
struct Sign {
  std::string_view text;
  Maker maker;
};

constexpr auto vendor_signs = std::to_array<Sign<Vendor>>({
    {"nvidia", Vendor::nvidia},
    {"nouveau", Vendor::nvidia},
    {"advanced micro devices", Vendor::amd},
    {"amd", Vendor::amd},
    {"ati tech", Vendor::amd},
    {"intel", Vendor::intel},
    {"apple", Vendor::apple},
});

constexpr auto platform_vendor_signs = std::to_array<Sign<Driver>>({
    {"pocl", Driver::pocl},
    {"mesa", Driver::mesa},
    {"intel", Driver::intel},
    {"advanced micro devices", Driver::amd},
    {"amd", Driver::amd},
    {"nvidia", Driver::nvidia},
    {"apple", Driver::apple},
    {"oclgrind", Driver::oclgrind},
    {"qualcomm", Driver::qualcomm},
    {"microsoft", Driver::microsoft},
});

// A stock client does not say whose platform a GPU sits on, but the version text often does.
constexpr auto platform_version_signs = std::to_array<Sign<Driver>>({
    {"pocl", Driver::pocl},
    {"mesa", Driver::mesa},
    {"oclgrind", Driver::oclgrind},
    {"d3d12", Driver::microsoft},
    {"cuda", Driver::nvidia},
    {"amd-app", Driver::amd},
    {"ati-stream", Driver::amd},
});

template <class Maker, std::size_t count>
std::optional<Maker> find_sign(const std::array<Sign<Maker>, count>& signs, std::string_view text) {
  for (const Sign<Maker>& sign : signs) {
    if (contains_any_case(text, sign.text)) return sign.maker;
  }
  return std::nullopt;
}

std::optional<Driver> driver_from_vendor(std::string_view vendor) {
  if (equals_any_case(vendor, "arm")) return Driver::arm;
  return find_sign(platform_vendor_signs, vendor);
}

/// Apple's platform, alone, dates itself: "OpenCL 1.2 (Aug 17 2014 20:29:07)".
bool is_apple_platform(std::string_view version) {
  constexpr std::size_t bracket = std::string_view("OpenCL 1.2 ").size();
  return version.size() > bracket && version[bracket] == '(' && version.ends_with(')') &&
         std::ranges::count(version, ':') == 2;
}

int trust_in(const OpenclDevice& device) {
  if (!is_usable(device)) return 0;
  return device.verified ? 2 : 1;
}

}  // namespace

std::optional<PciAddress> PciAddress::parse(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '.');
  std::vector<std::string_view> fields = split(halves.front(), ':');
  if (fields.size() == 2) fields.insert(fields.begin(), "0");
  if (halves.size() != 2 || fields.size() != 3) return std::nullopt;
  fields.push_back(halves.back());
  std::array<std::uint32_t, 4> numbers{};
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const std::optional<std::uint64_t> number = parse_unsigned(fields[at], 16);
    if (!number || *number > UINT32_MAX) return std::nullopt;
    numbers[at] = static_cast<std::uint32_t>(*number);
  }
  return PciAddress{numbers[0], numbers[1], numbers[2], numbers[3]};
}

std::string_view to_string(Vendor vendor) { return name_of(vendor); }
std::string_view to_string(Driver driver) { return name_of(driver); }
std::string_view to_string(ProofStep step) { return name_of(step); }

std::string to_string(const PciAddress& address) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", address.domain, address.bus, address.device,
                     address.function);
}

Vendor vendor_from_text(std::string_view text) {
  if (equals_any_case(text, "ati")) return Vendor::amd;
  return find_sign(vendor_signs, text).value_or(Vendor::other);
}

Vendor vendor_of(const OpenclDevice& device) {
  // The text comes first: PoCL gives Intel's id for an AMD CPU.
  const Vendor named = vendor_from_text(device.vendor);
  if (named != Vendor::other) return named;
  switch (device.vendor_id.value_or(0)) {
    case 0x10de:
      return Vendor::nvidia;
    case 0x1002:
    case 0x1022:
      return Vendor::amd;
    case 0x8086:
      return Vendor::intel;
    default:
      return Vendor::other;
  }
}

Driver driver_of(const OpenclDevice& device) {
  if (const auto driver = driver_from_vendor(device.platform_vendor)) return *driver;
  if (const auto driver = find_sign(platform_version_signs, device.platform_version))
    return *driver;
  if (!device.platform_vendor.empty()) return Driver::other;
  if (is_apple_platform(device.platform_version)) return Driver::apple;
  return driver_from_vendor(device.vendor).value_or(Driver::other);
}

std::optional<Version> parse_opencl_version(std::string_view text) {
  constexpr std::string_view prefix = "OpenCL ";
  if (!text.starts_with(prefix)) return std::nullopt;
  const std::optional<Version> version = Version::from_prefix(text.substr(prefix.size()));
  if (!version || version->length < 2) return std::nullopt;
  return Version::of(version->parts[0], version->parts[1]);
}

std::optional<Version> usable_opencl_version(const OpenclDevice& device) {
  const std::optional<Version> own = parse_opencl_version(device.device_version);
  const std::optional<Version> platform = parse_opencl_version(device.platform_version);
  return own && platform ? std::min(own, platform) : own;
}

bool is_usable(const OpenclDevice& device) {
  return device.available && device.verified.value_or(true);
}

bool is_better(const OpenclDevice& a, const OpenclDevice& b) {
  if (trust_in(a) != trust_in(b)) return trust_in(a) > trust_in(b);
  return a.measured_flops.value_or(Flops{}) > speed_tie * b.measured_flops.value_or(Flops{});
}

std::string_view resource_name(const Gpu& gpu) {
  switch (gpu.vendor) {
    case Vendor::intel:
      return "intel_gpu";
    case Vendor::apple:
      return "apple_gpu";
    case Vendor::other:
      // Clients up to 7.24 give each Apple model a type of its own.
      return gpu.type.starts_with("Apple M") ? std::string_view("apple_gpu") : gpu.type;
    default:
      return to_string(gpu.vendor);
  }
}

}  // namespace hostfit
