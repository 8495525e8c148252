#include "script.hpp"
// After the line above, which chooses the OpenCL version.
#include <CL/cl_icd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <span>
#include <sstream>
#include <thread>
#include <vector>

#include "os.hpp"
#include "probe/kernels.hpp"

// A device stands for its own context, queue, program and kernel too. One run of the probe works on
// one device, so the state of that work is global.
namespace hostfit::fake {
namespace {

struct Work {
  bool doubles = false;
  bool sweeping = false;
  std::size_t items = 0;
  std::size_t last_buffer_size = 0;
  cl_uint rounds = 0;
} work;

const Thing& thing(const void* handle) { return *static_cast<const Thing*>(handle); }

template <class Handle>
Handle create(void* device, const char* call, cl_int* status) {
  const cl_int result = thing(device).react_to(call);
  if (status != nullptr) *status = result;
  return result == CL_SUCCESS ? static_cast<Handle>(device) : nullptr;
}

cl_int give(std::string_view bytes, std::size_t room, void* value, std::size_t* needed) {
  if (needed != nullptr) *needed = bytes.size();
  if (value == nullptr) return CL_SUCCESS;
  if (room < bytes.size()) return CL_INVALID_VALUE;
  std::ranges::copy(bytes, static_cast<char*>(value));
  return CL_SUCCESS;
}

std::string encode(const std::string& text, probe::Form form) {
  if (form.width == 0) return text + '\0';
  std::string bytes;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::uint64_t number = std::stoull(word, nullptr, 0);
    bytes.append(reinterpret_cast<const char*>(&number), form.width);
  }
  bytes.resize(form.width * form.count);
  return bytes;
}

cl_int answer(const Thing& subject, std::span<const probe::Query> queries, cl_uint parameter,
              std::size_t room, void* value, std::size_t* needed) {
  const auto query = std::ranges::find(queries, parameter, &probe::Query::parameter);
  if (query == queries.end()) return CL_INVALID_VALUE;
  if (const cl_int status = subject.react_to(query->name)) return status;
  const std::string* text = subject.find(query->name);
  if (text == nullptr) return CL_INVALID_VALUE;
  if (*text != "<unterminated>")
    return give(encode(*text, form_of(query->shape)), room, value, needed);
  if (value != nullptr) std::memset(value, 0xee, room);
  if (needed != nullptr) *needed = SIZE_MAX;
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id platform, cl_uint parameter, std::size_t room, void* value,
                     std::size_t* needed) {
  if (parameter == CL_PLATFORM_EXTENSIONS || parameter == CL_PLATFORM_ICD_SUFFIX_KHR) {
    return give(encode("cl_khr_icd", probe::Form{}), room, value, needed);
  }
  return answer(thing(platform), probe::platform_queries, parameter, room, value, needed);
}

cl_int device_info(cl_device_id device, cl_uint parameter, std::size_t room, void* value,
                   std::size_t* needed) {
  if (parameter == CL_DEVICE_MAX_MEM_ALLOC_SIZE) parameter = CL_DEVICE_GLOBAL_MEM_SIZE;
  return answer(thing(device), probe::device_queries, parameter, room, value, needed);
}

template <class Handle>
cl_int give_handles(const std::vector<Thing*>& things, cl_uint room, Handle* handles,
                    cl_uint* count) {
  if (count != nullptr) *count = static_cast<cl_uint>(things.size());
  for (std::size_t at = 0; at < room && at < things.size(); ++at) {
    handles[at] = reinterpret_cast<Handle>(things[at]);
  }
  return CL_SUCCESS;
}

cl_int device_ids(cl_platform_id handle, cl_device_type type, cl_uint room, cl_device_id* devices,
                  cl_uint* count) {
  Thing& platform = *reinterpret_cast<Thing*>(handle);
  if (const cl_int status = platform.react_to("clGetDeviceIDs")) return status;
  const bool several_types = (type & (type - 1)) != 0;
  if (several_types && platform.find("one type at a time") != nullptr) return CL_DEVICE_NOT_FOUND;
  std::vector<Thing*> found;
  for (Thing& device : platform.children) {
    const auto own = static_cast<cl_device_type>(device.number("CL_DEVICE_TYPE", 0));
    if ((own & type) != 0) found.push_back(&device);
  }
  return found.empty() ? CL_DEVICE_NOT_FOUND : give_handles(found, room, devices, count);
}

cl_int build_program(cl_program program, cl_uint /*count*/, const cl_device_id* devices,
                     const char* options, void (* /*notify*/)(cl_program, void*), void* /*data*/) {
  // The mistake that makes a later query fail on Apple's platform.
  if (static_cast<void*>(*devices) != program) return CL_INVALID_DEVICE;
  work.doubles = std::strstr(options, "double") != nullptr;
  return thing(program).react_to("clBuildProgram");
}

/// Takes as long as the scripted speed says, and computes nothing yet.
cl_int enqueue_kernel(cl_command_queue queue, cl_kernel /*kernel*/, cl_uint /*dimensions*/,
                      const std::size_t* /*offset*/, const std::size_t* items,
                      const std::size_t* /*group*/, cl_uint /*waits*/, const cl_event* /*events*/,
                      cl_event* /*event*/) {
  work.items = *items;
  const std::uint64_t amount =
      work.sweeping
          ? work.last_buffer_size
          : std::uint64_t{2} * probe::chains * probe::steps_in_a_round * work.items * work.rounds;
  const double rate = 1e9 * thing(queue).number("gflops", 100);
  std::this_thread::sleep_for(std::chrono::duration<double>(static_cast<double>(amount) / rate));
  return thing(queue).react_to(work.sweeping ? "sweep" : "clEnqueueNDRangeKernel");
}

template <class Real>
void write_sums(void* into) {
  const std::size_t seeds = probe::chains * (probe::chains - 1) / 2;
  for (std::size_t item = 0; item < work.items; ++item) {
    const std::size_t each = item % probe::distinct_items + probe::steps_in_a_round * work.rounds;
    static_cast<Real*>(into)[item] = static_cast<Real>(seeds + probe::chains * each);
  }
}

cl_int read_buffer(cl_command_queue queue, cl_mem /*buffer*/, cl_bool /*wait*/,
                   std::size_t /*offset*/, std::size_t /*size*/, void* into, cl_uint /*waits*/,
                   const cl_event* /*events*/, cl_event* /*event*/) {
  if (thing(queue).find("computes nothing") == nullptr) {
    (work.doubles ? write_sums<double> : write_sums<float>)(into);
  }
  return thing(queue).react_to("clEnqueueReadBuffer");
}

cl_icd_dispatch make_dispatch() {
  cl_icd_dispatch table{};
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = device_ids;
  table.clGetDeviceInfo = device_info;
  if (driver().find("lists only") != nullptr) return table;
  table.clCreateContext = [](auto, auto, const cl_device_id* devices, auto, auto, cl_int* status) {
    return create<cl_context>(*devices, "clCreateContext", status);
  };
  table.clCreateCommandQueue = [](cl_context context, auto, auto, cl_int* status) {
    return create<cl_command_queue>(context, "clCreateCommandQueue", status);
  };
  table.clCreateProgramWithSource = [](cl_context context, auto, auto, auto, cl_int* status) {
    return create<cl_program>(context, "clCreateProgramWithSource", status);
  };
  table.clBuildProgram = build_program;
  table.clGetProgramBuildInfo = [](cl_program program, auto, auto, auto room, auto log, auto size) {
    const std::string* text = thing(program).find("build log");
    return give(encode(text != nullptr ? *text : "", probe::Form{}), room, log, size);
  };
  table.clCreateKernel = [](cl_program program, const char* name, cl_int* status) {
    work.sweeping = std::string_view(name) == "sweep";
    return create<cl_kernel>(program, "clCreateKernel", status);
  };
  table.clGetKernelWorkGroupInfo = [](cl_kernel kernel, auto, auto, auto, void* value, auto) {
    *static_cast<std::size_t*>(value) = 64;
    return thing(kernel).react_to("clGetKernelWorkGroupInfo");
  };
  table.clCreateBuffer = [](cl_context context, auto, std::size_t size, auto, cl_int* status) {
    work.last_buffer_size = size;
    return create<cl_mem>(context, "clCreateBuffer", status);
  };
  table.clSetKernelArg = [](auto, cl_uint index, auto, const void* value) {
    if (index == 4) std::memcpy(&work.rounds, value, sizeof work.rounds);
    return CL_SUCCESS;
  };
  table.clEnqueueNDRangeKernel = enqueue_kernel;
  table.clEnqueueReadBuffer = read_buffer;
  table.clFinish = [](cl_command_queue queue) { return thing(queue).react_to("clFinish"); };
  return table;
}

cl_int platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  static const cl_icd_dispatch table = make_dispatch();
  if (const cl_int status = driver().react_to("load")) return status;
  if (const cl_int status = has_company() ? driver().react_to("company") : 0) return status;
  std::vector<Thing*> found;
  for (Thing& platform : driver().children) {
    platform.dispatch = &table;
    for (Thing& device : platform.children) device.dispatch = &table;
    found.push_back(&platform);
  }
  return found.empty() ? CL_PLATFORM_NOT_FOUND_KHR : give_handles(found, room, platforms, count);
}

}  // namespace
}  // namespace hostfit::fake

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(
    const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(hostfit::fake::platform_ids);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(hostfit::fake::platform_info);
  return nullptr;
}
