#include "hostfit/common/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "model/device_texts.hpp"
#include "model/enum_names.hpp"
#include "model/resources.hpp"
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

// A stock client does not say whose platform a GPU sits on, but the version text often does. These
// are looked for with each request, so they are spelled as the drivers spell them.
constexpr auto platform_version_signs = std::to_array<Sign<Driver>>({
    {"PoCL", Driver::pocl},
    {"pocl", Driver::pocl},
    {"CUDA", Driver::nvidia},
    {"AMD-APP", Driver::amd},
    {"ATI-Stream", Driver::amd},
    {"Mesa", Driver::mesa},
    {"MESA", Driver::mesa},
    {"Oclgrind", Driver::oclgrind},
    {"D3D12", Driver::microsoft},
    {"clvk", Driver::other},
});

// Rusticl's version text is bare, and a statistics export keeps nothing but the device's name.
constexpr auto device_name_signs = std::to_array<Sign<Driver>>({
    {"Mesa ", Driver::mesa},
    {"radeonsi", Driver::mesa},
    {"DRM ", Driver::mesa},
    {"LLVM ", Driver::mesa},
    {"(Panfrost", Driver::mesa},
    {"zink ", Driver::mesa},
    {"Compute Engine", Driver::apple},
});

/// The sign that comes first in the text. `signs` is a constant, so that the search is unrolled.
template <const auto& signs>
std::optional<Driver> find_as_spelled(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    for (const Sign<Driver>& sign : signs) {
      if (text.front() == sign.text.front() && text.starts_with(sign.text)) return sign.maker;
    }
  }
  return std::nullopt;
}

template <class Maker, std::size_t count>
std::optional<Maker> find_sign(const std::array<Sign<Maker>, count>& signs, std::string_view text) {
  if (text.empty()) return std::nullopt;
  // A vendor's text nearly always starts with its sign, which is far quicker to see.
  for (const Sign<Maker>& sign : signs) {
    const bool may_start = to_lower(text.front()) == sign.text.front();
    if (may_start && equals_any_case(text.substr(0, sign.text.size()), sign.text))
      return sign.maker;
  }
  for (const Sign<Maker>& sign : signs) {
    if (contains_any_case(text, sign.text)) return sign.maker;
  }
  return std::nullopt;
}

std::optional<Driver> driver_from_vendor(std::string_view vendor) {
  if (vendor.size() == 3 && equals_any_case(vendor, "arm")) return Driver::arm;
  return find_sign(platform_vendor_signs, vendor);
}

/// Apple's platform, alone, dates itself: "OpenCL 1.2 (Aug 17 2014 20:29:07)".
bool is_apple_platform(std::string_view version) {
  constexpr std::size_t bracket = std::string_view("OpenCL 1.2 ").size();
  return version.size() > bracket && version[bracket] == '(' && version.ends_with(')') &&
         std::ranges::count(version, ':') == 2;
}

/// Rusticl adds nothing to either OpenCL version, and its driver's version is Mesa's: the year,
/// from 22 on, then one of four releases. Intel's looks alike, but adds "NEO" to the device's
/// version.
bool is_rusticl(const OpenclDevice& device) {
  const auto is_bare = [](std::string_view text) {
    return text.starts_with("OpenCL 3.") && trim(text).size() == std::size("OpenCL 3.0") - 1;
  };
  if (!is_bare(device.device_version)) return false;
  if (!device.platform_version.empty() && !is_bare(device.platform_version)) return false;
  const std::optional<Version> driver = Version::from_prefix(device.driver_version);
  return driver && driver->length == 3 && driver->parts[0] >= 22 && driver->parts[0] < 100 &&
         driver->parts[1] <= 3;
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
  // BOINC's log gives only the device's version, which most drivers sign in the same way.
  std::string_view version =
      device.platform_version.empty() ? device.device_version : device.platform_version;
  if (version.starts_with("OpenCL ")) version.remove_prefix(std::size("OpenCL ") - 1);
  if (const auto driver = find_as_spelled<platform_version_signs>(version)) return *driver;
  if (!device.platform_vendor.empty()) return Driver::other;
  if (is_apple_platform(device.platform_version) || device.extensions.starts_with("cl_APPLE_")) {
    return Driver::apple;
  }
  if (is_rusticl(device)) return Driver::mesa;
  if (const auto driver = find_as_spelled<device_name_signs>(device.name)) return *driver;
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
  if (a.measured_is_lower_bound || b.measured_is_lower_bound) return false;
  return a.measured_flops.value_or(Flops{}) > speed_tie * b.measured_flops.value_or(Flops{});
}

std::string_view resource_name(const Gpu& gpu) {
  if (const KnownResource* known = find_resource(gpu.vendor)) return known->name;
  // A type that a volunteer declared by hand never becomes one of the makers' resources.
  return resource_of_boinc_type(gpu.type) == apple_resource ? apple_resource : gpu.type;
}

}  // namespace hostfit
