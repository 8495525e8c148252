#include "formats/opencl/decoder.hpp"

#include <span>
#include <type_traits>
#include <variant>

#include "formats/opencl/queries.hpp"
#include "support/text.hpp"

namespace hostfit::opencl {
namespace {

void read_into(const Answers& answers, std::string_view name, std::string& field) {
  field = text_in(answers, name);
}
void read_into(const Answers& answers, std::string_view name, bool& field) {
  if (const auto number = number_in(answers, name)) field = *number != 0;
}
void read_into(const Answers& answers, std::string_view name, std::optional<std::uint32_t>& field) {
  field = small_number_in(answers, name);
  if (field == 0U) field.reset();
}
/// Bit fields, in which 0 is an answer.
void read_into(const Answers& answers, std::string_view name, std::optional<std::uint64_t>& field) {
  field = number_in(answers, name);
}
void read_into(const Answers& answers, std::string_view name, std::optional<Bytes>& field) {
  field = amount_in<Bytes>(answers, name);
  if (field == Bytes{}) field.reset();
}

void fill_members(std::span<const Query> queries, const Answers& answers, OpenclDevice& device) {
  for (const Query& row : queries) {
    const auto fill = [&](auto member) {
      if constexpr (std::is_member_pointer_v<decltype(member)>) {
        read_into(answers, row.name, device.*member);
      }
    };
    std::visit(fill, row.member);
  }
}

/// Drivers before OpenCL 1.2 need not answer for these two precisions, and not every layout of
/// clinfo shows them, but the extensions tell.
void infer_precisions(OpenclDevice& device) {
  constexpr std::uint64_t promised_by_fp64 = 0x3f;
  if (device.extensions.empty()) return;
  if (!device.half_fp_config && !contains(device.extensions, "_fp16")) device.half_fp_config = 0;
  if (!device.double_fp_config) {
    device.double_fp_config = contains(device.extensions, "_fp64") ? promised_by_fp64 : 0;
  }
}

std::optional<DeviceKind> kind_in(const Answers& answers) {
  // The bits of `cl_device_type`, from the second up, in the order of `DeviceKind`.
  const std::uint64_t bits = number_in(answers, query("CL_DEVICE_TYPE")).value_or(0) >> 1U;
  for (const DeviceKind kind :
       {DeviceKind::cpu, DeviceKind::gpu, DeviceKind::accelerator, DeviceKind::custom}) {
    if ((bits >> static_cast<unsigned>(kind) & 1U) != 0) return kind;
  }
  return std::nullopt;
}

std::optional<PciAddress> address_of(std::uint64_t domain, std::uint64_t bus, std::uint64_t device,
                                     std::uint64_t function) {
  // The mask mends a bus that was widened from a signed byte: -125 is 0x83.
  const auto low = [](std::uint64_t part, std::uint32_t mask) {
    return static_cast<std::uint32_t>(part) & mask;
  };
  const PciAddress address{low(domain, UINT32_MAX), low(bus, 0xff), low(device, 0x1f),
                           low(function, 7)};
  // All zeros is the host bridge: a driver's way to say that it does not know.
  return address != PciAddress{} ? std::optional(address) : std::nullopt;
}

std::optional<PciAddress> pci_address_in(const Answers& answers) {
  if (const auto parts = numbers_in(answers, query("CL_DEVICE_PCI_BUS_INFO_KHR"));
      parts.size() == 4) {
    return address_of(parts[0], parts[1], parts[2], parts[3]);
  }
  if (const auto bus = number_in(answers, query("CL_DEVICE_PCI_BUS_ID_NV"))) {
    // The slot is the device's number as it stands, with no function packed into it: an H200 at
    // 00:06.0 gives 6.
    const std::uint64_t slot = number_in(answers, query("CL_DEVICE_PCI_SLOT_ID_NV")).value_or(0);
    return address_of(number_in(answers, query("CL_DEVICE_PCI_DOMAIN_ID_NV")).value_or(0), *bus,
                      slot, 0);
  }
  // 24 bytes: the first says "PCI Express", and the last three are the address.
  const std::vector<std::uint64_t> bytes = numbers_in(answers, query("CL_DEVICE_TOPOLOGY_AMD"));
  if (bytes.size() != 24 || bytes[0] != 1) return std::nullopt;
  return address_of(0, bytes[21], bytes[22], bytes[23]);
}

}  // namespace

std::optional<ListedDevice> decode_device(const Answers& platform, const Answers& device) {
  const std::optional<DeviceKind> kind = kind_in(device);
  if (!kind || !device.contains(query("CL_DEVICE_NAME"))) return std::nullopt;
  ListedDevice listed{.kind = *kind};
  OpenclDevice& decoded = listed.device;
  fill_members(platform_queries, platform, decoded);
  fill_members(device_queries, device, decoded);
  infer_precisions(decoded);
  decoded.name = std::string(trim(decoded.name));
  decoded.uuid = uuid_in(device, query("CL_DEVICE_UUID_KHR"));
  decoded.pci_address = pci_address_in(device);
  decoded.nv_compute_capability = version_in(device, query("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"),
                                             query("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV"));
  listed.board_name = trim(text_in(device, query("CL_DEVICE_BOARD_NAME_AMD")));
  read_into(device, query("CL_DEVICE_GLOBAL_FREE_MEMORY_AMD"), listed.free_memory);
  if (listed.free_memory) listed.free_memory = *listed.free_memory * 1024;  // It counts KiB.
  return listed;
}

}  // namespace hostfit::opencl
