#include <cstdint>
#include <cstring>

#include "probe/opencl.hpp"
#include "probe/protocol.hpp"
#include "probe/tasks.hpp"
#include "probe/witness.hpp"

namespace hostfit::probe {
namespace {

template <class Number>
std::uint64_t load(const unsigned char* bytes) {
  Number number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

/// Numbers are given in decimal, with spaces between them.
template <class Get>
std::optional<std::string> read_numbers(const Form& form, Get get) {
  // With room to spare, for a driver that writes a wider type than the standard says.
  alignas(std::uint64_t) std::array<unsigned char, 256> bytes{};
  std::size_t ignored = 0;
  if (get(form.width * form.count, bytes.data(), &ignored) != CL_SUCCESS) return std::nullopt;
  const auto load_one = form.width == 1   ? load<std::uint8_t>
                        : form.width == 4 ? load<std::uint32_t>
                                          : load<std::uint64_t>;
  std::string text;
  for (std::size_t at = 0; at < form.count; ++at) {
    text += (at == 0 ? "" : " ") + std::to_string(load_one(&bytes[at * form.width]));
  }
  return text;
}

/// A query that the driver refuses stops nothing.
template <class Handle, class Function>
std::optional<std::string> ask(Function function, Handle handle, const Query& query) {
  const auto get = [&](std::size_t room, void* value, std::size_t* needed) {
    return function(handle, query.parameter, room, value, needed);
  };
  const Form form = form_of(query.shape);
  auto answer = form.width == 0 ? read_text(get) : read_numbers(form, get);
  if (answer) say(query.name, *answer);
  return answer;
}

void list_device(const FoundDevice& device) {
  say(key::device);
  std::string extensions;
  for (const Query& query : device_queries) {
    if (extensions.find(query.needs) == std::string::npos) continue;
    const std::optional<std::string> answer = ask(cl().clGetDeviceInfo, device.id, query);
    if (query.parameter == CL_DEVICE_EXTENSIONS) extensions = answer.value_or("");
    if (query.parameter == CL_DEVICE_TYPE && !answer) {
      say(query.name, std::to_string(device.listed_as));
    }
  }
}

void list_platform(cl_platform_id platform) {
  say(key::platform);
  for (const Query& query : platform_queries) ask(cl().clGetPlatformInfo, platform, query);
  const DeviceList list = find_devices(platform);
  for (const FoundDevice& device : list.devices) list_device(device);
  if (list.devices.empty() && list.error != CL_SUCCESS) {
    say(key::fault, "clGetDeviceIDs gives " + error_name(list.error));
  }
}

/// Loaders skip a bad driver in silence. Empty when the driver is sound, and has nothing to offer.
std::string why_skipped(const char* name) {
  const Library library(name);
  if (!library.error().empty()) return library.error();
  constexpr const char* entry_name = "clIcdGetPlatformIDsKHR";
  const auto look_up =
      library.find<decltype(&clGetExtensionFunctionAddress)>("clGetExtensionFunctionAddress");
  const auto entry = look_up != nullptr
                         ? reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(look_up(entry_name))
                         : library.find<clIcdGetPlatformIDsKHR_fn>(entry_name);
  if (entry == nullptr) return std::string(name) + " is no OpenCL driver: it lacks " + entry_name;
  cl_uint count = 0;
  const cl_int status = entry(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR) return {};
  // Intel's driver for GPUs says this whenever it can open no card.
  if (status == CL_OUT_OF_HOST_MEMORY) {
    say(key::no_card, entry_name + (" gives " + error_name(status)));
    return {};
  }
  if (status != CL_SUCCESS) return entry_name + (" gives " + error_name(status));
  return count == 0 ? "" : "the OpenCL loader refuses its platforms";
}

}  // namespace

void list_opencl(const char* library) {
  say(key::opening_loader, opencl_loader_name);
  const std::string error = loader_error();
  say(key::loader_answered);
  if (!error.empty()) return say(key::no_loader, error);
  if (loader_function("clGetPlatformIDs") == nullptr) {
    return say(key::no_loader, std::string(opencl_loader_name) + " lacks clGetPlatformIDs");
  }
  watch_loader();
  const std::vector<cl_platform_id> platforms = find_platforms();
  const bool names_a_driver = library != nullptr && std::strcmp(library, opencl_loader_name) != 0;
  if (names_a_driver && !platforms.empty() && is_absent(library)) return say(key::other_drivers);
  for (cl_platform_id platform : platforms) list_platform(platform);
  if (!platforms.empty() || !names_a_driver) return;
  if (const std::string why = why_skipped(library); !why.empty()) say(key::fault, why);
}

}  // namespace hostfit::probe
