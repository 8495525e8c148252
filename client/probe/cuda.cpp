#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string>

#include "probe/platform.hpp"
#include "probe/protocol.hpp"
#include "probe/tasks.hpp"

// No context is made, which would take longer than all else together. NVML knows the free memory.
namespace hostfit::probe {
namespace {

constexpr int success = 0;
constexpr int missing_function = -1;
constexpr int stub_library = 34;
constexpr int no_device = 100;
constexpr int max_cards = 256;

struct Attribute {
  std::string_view key;
  int number;
};

constexpr auto attributes = std::to_array<Attribute>({
    {key::clock_khz, 13},
    {key::multiprocessors, 16},
    {key::compute_mode, 20},
    {key::capability_major, 75},
    {key::capability_minor, 76},
});
constexpr int pci_bus = 33;
constexpr int pci_device = 34;
constexpr int pci_domain = 50;

struct NvmlMemory {
  std::uint64_t total = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

/// In percent of the last second or so.
struct NvmlUse {
  unsigned cores = 0;
  unsigned memory = 0;
};

/// The arguments must have exactly the types that the function takes.
template <class... Arguments>
int call(const Library& library, const char* name, Arguments... arguments) {
  const auto function = library.find<int (*)(Arguments...)>(name);
  return function != nullptr ? function(arguments...) : missing_function;
}

/// Empty when CUDA does not say.
std::string pci_address_of(const Library& cuda, int device) {
  std::array parts{pci_domain, pci_bus, pci_device};
  for (int& part : parts) {
    if (call(cuda, "cuDeviceGetAttribute", &part, part, device) != success) return {};
  }
  std::array<char, 32> text{};
  // Old drivers give the bus as a signed byte.
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.0", parts[0], parts[1] & 0xff, parts[2]);
  return text.data();
}

void say_uuid(const Library& cuda, int device) {
  std::array<unsigned char, 16> bytes{};
  if (call(cuda, "cuDeviceGetUuid_v2", bytes.data(), device) != success &&
      call(cuda, "cuDeviceGetUuid", bytes.data(), device) != success) {
    return;
  }
  std::string numbers;
  for (const unsigned char byte : bytes) {
    numbers += (numbers.empty() ? "" : " ") + std::to_string(byte);
  }
  say(key::uuid, numbers);
}

void say_use(const Library& nvml, const std::string& address) {
  void* card = nullptr;
  if (call(nvml, "nvmlDeviceGetHandleByPciBusId_v2", address.c_str(), &card) != success) return;
  if (NvmlMemory memory; call(nvml, "nvmlDeviceGetMemoryInfo", card, &memory) == success) {
    say(key::free_memory, std::to_string(memory.free));
  }
  if (NvmlUse use; call(nvml, "nvmlDeviceGetUtilizationRates", card, &use) == success) {
    say(key::busy_percent, std::to_string(use.cores));
  }
}

void list_card(const Library& cuda, const Library& nvml, int device) {
  say(key::device);
  std::array<char, 256> name{};
  if (call(cuda, "cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) ==
      success) {
    say(key::name, {name.data(), name.size()});
  }
  if (std::size_t size = 0; call(cuda, "cuDeviceTotalMem_v2", &size, device) == success) {
    say(key::memory, std::to_string(size));
  }
  for (const Attribute& attribute : attributes) {
    int value = 0;
    if (call(cuda, "cuDeviceGetAttribute", &value, attribute.number, device) != success) continue;
    say(attribute.key, std::to_string(value));
  }
  say_uuid(cuda, device);
  if (const std::string address = pci_address_of(cuda, device); !address.empty()) {
    say(key::pci_address, address);
    say_use(nvml, address);
  }
}

void say_versions(const Library& cuda, const Library& nvml) {
  if (int version = 0; call(cuda, "cuDriverGetVersion", &version) == success) {
    say(key::cuda_version, std::to_string(version));
  }
  std::array<char, 96> version{};
  const auto room = static_cast<unsigned>(version.size());
  if (call(nvml, "nvmlSystemGetDriverVersion", version.data(), room) == success) {
    say(key::driver_version, {version.data(), version.size()});
  }
}

}  // namespace

void list_cuda() {
  const Library cuda(cuda_library_name);
  if (!cuda.error().empty()) return;
  const int status = call(cuda, "cuInit", 0U);
  if (status == no_device || status == stub_library) return;
  if (status != success) {
    const char* name = nullptr;
    call(cuda, "cuGetErrorName", status, &name);
    say(key::fault, "cuInit gives " + (name != nullptr ? name : std::to_string(status)));
    return;
  }
  const Library nvml(nvml_library_name);
  call(nvml, "nvmlInit_v2");
  say(key::platform);
  say_versions(cuda, nvml);
  int count = 0;
  call(cuda, "cuDeviceGetCount", &count);
  for (int index = 0; index < std::min(count, max_cards); ++index) {
    int device = 0;
    if (call(cuda, "cuDeviceGet", &device, index) == success) list_card(cuda, nvml, device);
  }
}

}  // namespace hostfit::probe
