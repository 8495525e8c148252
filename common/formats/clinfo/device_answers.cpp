#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "formats/clinfo/listing.hpp"
#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit::clinfo {
namespace {

// The names of each bit field's bits, from the lowest up.
constexpr auto fp_bits = std::to_array<std::string_view>(
    {"CL_FP_DENORM", "CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST", "CL_FP_ROUND_TO_ZERO",
     "CL_FP_ROUND_TO_INF", "CL_FP_FMA", "CL_FP_SOFT_FLOAT", "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"});
constexpr auto execution_bits =
    std::to_array<std::string_view>({"CL_EXEC_KERNEL", "CL_EXEC_NATIVE_KERNEL"});

/// The bits that `cl_khr_fp64` promises.
constexpr std::uint64_t least_double_config = 0x3f;

/// "0x10de", "10deh" or "4318"; "1900MHz"; "4294967296 (4GiB)"; "64, Little-Endian".
std::optional<std::uint64_t> parse_figure(std::string_view text) {
  const std::string word = to_lower(text.substr(0, text.find_first_of(" \t,(")));
  std::string_view digits = word;
  if (digits.starts_with("0x")) return parse_unsigned(digits.substr(2), 16);
  if (digits.ends_with('h')) return parse_unsigned(digits.substr(0, digits.size() - 1), 16);
  if (digits.ends_with("mhz")) digits.remove_suffix(3);
  return parse_unsigned(digits);
}

/// "PCI-E, 0000:1a:00.0", or in decimal "PCI[ B#26, D#0, F#0 ]".
std::optional<PciAddress> parse_topology(std::string_view text) {
  std::optional<PciAddress> address;
  if (const std::vector<std::string_view> parts = split(text, '#'); parts.size() == 4) {
    const auto number = [&](std::size_t at) {
      const std::string_view digits = parts[at].substr(0, parts[at].find_first_of(",]"));
      return static_cast<std::uint32_t>(parse_integer(digits).value_or(0));
    };
    address = PciAddress{.bus = number(1), .device = number(2), .function = number(3)};
  } else {
    address = PciAddress::parse(trim(split(text, ',').back()));
  }
  // Some drivers give the bus as a signed byte.
  if (address) address->bus &= 0xffU;
  return address;
}

class DeviceReader {
 public:
  DeviceReader(const Answers& answers, std::string_view file) : answers_(answers), file_(file) {}

  [[nodiscard]] std::string text(std::string_view query) const {
    return std::string(text_of(answers_, query));
  }

  [[nodiscard]] std::optional<std::uint64_t> figure(std::string_view query) const {
    const std::string_view value = text_of(answers_, query);
    if (value.empty()) return std::nullopt;
    if (const auto number = parse_figure(value)) return number;
    throw InputError({std::string(file_), answers_.find(query)->second.line,
                      fmt::format("{} must be a number, not {}", query, in_quotes(value))});
  }

  [[nodiscard]] std::optional<std::uint32_t> small_figure(std::string_view query) const {
    const std::optional<std::uint64_t> number = figure(query);
    if (!number || *number > UINT32_MAX) return std::nullopt;
    return static_cast<std::uint32_t>(*number);
  }

  [[nodiscard]] std::optional<Bytes> size(std::string_view query) const {
    const std::optional<std::uint64_t> number = figure(query);
    return number ? std::optional(Bytes{static_cast<double>(*number)}) : std::nullopt;
  }

  [[nodiscard]] bool denies(std::string_view query) const {
    const std::string value = to_lower(text_of(answers_, query));
    return value == "no" || value == "cl_false" || value == "false" || value == "big";
  }

  [[nodiscard]] std::optional<std::uint64_t> bits(std::string_view query,
                                                  std::span<const std::string_view> names) const {
    const auto answer = answers_.find(query);
    if (answer == answers_.end() || answer->second.text.starts_with('<')) return std::nullopt;
    std::uint64_t field = 0;
    for (std::size_t bit = 0; bit < names.size(); ++bit) {
      if (contains(answer->second.text, names[bit])) field |= std::uint64_t{1} << bit;
    }
    return field;
  }

  [[nodiscard]] std::optional<PciAddress> pci_address() const {
    for (const std::string_view query : {"CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD"}) {
      if (const auto address = parse_topology(text_of(answers_, query))) return address;
    }
    const std::optional<std::uint32_t> bus = small_figure("CL_DEVICE_PCI_BUS_ID_NV");
    if (!bus) return std::nullopt;
    const std::uint32_t slot = small_figure("CL_DEVICE_PCI_SLOT_ID_NV").value_or(0);
    return PciAddress{small_figure("CL_DEVICE_PCI_DOMAIN_ID_NV").value_or(0), *bus & 0xffU,
                      slot >> 3U, slot & 7U};
  }

  /// The readable layout gives both halves at once.
  [[nodiscard]] std::optional<Version> compute_capability() const {
    const std::string minor = text("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV");
    return Version::parse(text("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV") +
                          (minor.empty() ? "" : "." + minor));
  }

 private:
  const Answers& answers_;
  std::string_view file_;
};

std::optional<DeviceKind> kind_in(std::string_view type) {
  if (contains_any_case(type, "cpu")) return DeviceKind::cpu;
  if (contains_any_case(type, "gpu")) return DeviceKind::gpu;
  // AMD's clinfo spells it "ACCRLERATOR".
  if (contains_any_case(type, "lerator")) return DeviceKind::accelerator;
  if (contains_any_case(type, "custom")) return DeviceKind::custom;
  return std::nullopt;
}

void read_precisions(const DeviceReader& reader, OpenclDevice& device) {
  device.half_fp_config = reader.bits("CL_DEVICE_HALF_FP_CONFIG", fp_bits);
  device.single_fp_config = reader.bits("CL_DEVICE_SINGLE_FP_CONFIG", fp_bits);
  device.double_fp_config = reader.bits("CL_DEVICE_DOUBLE_FP_CONFIG", fp_bits);
  // Not every layout shows these two, but the extensions tell.
  if (device.extensions.empty()) return;
  if (!device.half_fp_config && !contains(device.extensions, "_fp16")) device.half_fp_config = 0;
  if (!device.double_fp_config) {
    device.double_fp_config = contains(device.extensions, "_fp64") ? least_double_config : 0;
  }
}

}  // namespace

std::string_view text_of(const Answers& answers, std::string_view query) {
  const auto found = answers.find(query);
  if (found == answers.end()) return {};
  const std::string_view text = found->second.text;
  return text.starts_with('<') || text == "(n/a)" ? std::string_view() : text;
}

std::optional<ListedDevice> read_device(const Answers& platform, const Answers& device,
                                        std::string_view file) {
  const DeviceReader reader(device, file);
  const std::optional<DeviceKind> kind = kind_in(reader.text("CL_DEVICE_TYPE"));
  if (!kind || !device.contains("CL_DEVICE_NAME")) return std::nullopt;
  const std::string extensions = reader.text("CL_DEVICE_EXTENSIONS");
  const std::string uuid = to_lower(reader.text("CL_DEVICE_UUID_KHR"));
  OpenclDevice described{
      .name = reader.text("CL_DEVICE_NAME"),
      .vendor = reader.text("CL_DEVICE_VENDOR"),
      .vendor_id = reader.small_figure("CL_DEVICE_VENDOR_ID"),
      .available = !reader.denies("CL_DEVICE_AVAILABLE"),
      .endian_little = !reader.denies("CL_DEVICE_ENDIAN_LITTLE") &&
                       !contains(reader.text("CL_DEVICE_ADDRESS_BITS"), "Big"),
      .execution_capabilities = reader.bits("CL_DEVICE_EXECUTION_CAPABILITIES", execution_bits),
      .extensions = fmt::to_string(fmt::join(split_words(extensions), " ")),
      .global_memory = reader.size("CL_DEVICE_GLOBAL_MEM_SIZE"),
      .local_memory = reader.size("CL_DEVICE_LOCAL_MEM_SIZE"),
      .clock_mhz = reader.small_figure("CL_DEVICE_MAX_CLOCK_FREQUENCY"),
      .compute_units = reader.small_figure("CL_DEVICE_MAX_COMPUTE_UNITS"),
      .nv_compute_capability = reader.compute_capability(),
      .amd_simd_per_compute_unit = reader.small_figure("CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD"),
      .amd_simd_width = reader.small_figure("CL_DEVICE_SIMD_WIDTH_AMD"),
      .amd_simd_instruction_width = reader.small_figure("CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD"),
      .platform_vendor = std::string(text_of(platform, "CL_PLATFORM_VENDOR")),
      .platform_version = std::string(text_of(platform, "CL_PLATFORM_VERSION")),
      .device_version = reader.text("CL_DEVICE_VERSION"),
      .driver_version = reader.text("CL_DRIVER_VERSION"),
      .platform_name = std::string(text_of(platform, "CL_PLATFORM_NAME")),
      .uuid = uuid.find_first_not_of("0-") == std::string::npos ? "" : uuid,
      .pci_address = reader.pci_address()};
  read_precisions(reader, described);
  ListedDevice listed{.kind = *kind,
                      .device = std::move(described),
                      .board_name = reader.text("CL_DEVICE_BOARD_NAME_AMD")};
  // Its form differs between versions and layouts, and nothing depends on it.
  if (const auto kibibytes = parse_figure(reader.text("CL_DEVICE_GLOBAL_FREE_MEMORY_AMD"))) {
    listed.free_memory = Bytes{static_cast<double>(*kibibytes) * 1024};
  }
  return listed;
}

}  // namespace hostfit::clinfo
