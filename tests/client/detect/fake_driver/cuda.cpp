#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>

#include "script.hpp"

// The same library plays CUDA and NVML, with the devices of its script's first platform.
namespace {

using hostfit::fake::driver;
using hostfit::fake::Thing;

std::deque<Thing>& cards() { return driver().children.front().children; }

int copy(const Thing& thing, const char* key, char* into, std::size_t room) {
  const std::string* text = thing.find(key);
  return text == nullptr || std::snprintf(into, room, "%s", text->c_str()) < 0 ? 1 : 0;
}

template <class Number>
int give(const Thing& thing, const std::string& key, Number* into) {
  constexpr auto most = static_cast<double>(std::numeric_limits<Number>::max());
  *into = static_cast<Number>(std::min(thing.number(key, 0), most));
  return thing.find(key) == nullptr ? 1 : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names.
#pragma GCC visibility push(default)
extern "C" {

int cuInit(unsigned /*flags*/) { return driver().react_to("cuInit") == CL_SUCCESS ? 0 : 999; }
int cuDriverGetVersion(int* version) { return give(driver(), "cuda version", version); }

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(cards().size());
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int room, int card) {
  return copy(cards()[card], "name", name, room);
}
int cuDeviceTotalMem_v2(std::size_t* size, int card) { return give(cards()[card], "memory", size); }

int cuDeviceGetAttribute(int* value, int attribute, int card) {
  return give(cards()[card], "attribute " + std::to_string(attribute), value);
}

int cuDeviceGetUuid(unsigned char* uuid, int card) { return give(cards()[card], "uuid", uuid); }

int nvmlInit_v2() { return 0; }

int nvmlSystemGetDriverVersion(char* version, unsigned room) {
  return copy(driver(), "driver version", version, room);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** handle) {
  for (Thing& card : cards()) {
    const std::string* own = card.find("pci");
    *handle = &card;
    if (own != nullptr && *own == address) return 0;
  }
  return 1;
}

int nvmlDeviceGetMemoryInfo(void* card, std::uint64_t* total_free_and_used) {
  return give(*static_cast<Thing*>(card), "free memory", total_free_and_used + 1);
}

int nvmlDeviceGetUtilizationRates(void* card, unsigned* cores_and_memory) {
  return give(*static_cast<Thing*>(card), "busy percent", cores_and_memory);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
