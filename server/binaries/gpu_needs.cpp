#include "binaries/gpu_needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "binaries/known_libraries.hpp"

namespace hostfit::binaries {
namespace {

bool is_vendors(const LoadedFile& loaded) {
  return is_gpu_vendors_library(loaded.file->name) ||
         is_gpu_vendors_library(loaded.file->open_name);
}

bool compiles_kernels(const LoadedFile& loaded) {
  const auto is_compiler = [](const LinkedLibrary& each) { return is_kernel_compiler(each.name); };
  return loaded.image->gpu.compiles_kernels ||
         std::ranges::any_of(loaded.image->libraries, is_compiler);
}

std::string code_text(const CudaCode& code) { return to_string(code); }
std::string code_text(const std::string& code) { return code; }

/// A card will do if any file has kernels for it, since a program may choose among its files.
template <class Code>
std::optional<Need> kernel_need(std::span<const LoadedFile> loaded, NeedKind kind, bool of_vendors,
                                std::set<Code> GpuCode::* registered,
                                std::set<Code> GpuCode::* loose) {
  std::set<Code> codes;
  Need need{.kind = kind};
  bool compiles = false;
  for (const LoadedFile& each : loaded) {
    if (each.image == nullptr) continue;
    if (!is_vendors(each)) compiles = compiles || compiles_kernels(each);
    if (is_vendors(each) != of_vendors) continue;
    const GpuCode& gpu = each.image->gpu;
    codes.insert((gpu.*registered).begin(), (gpu.*registered).end());
    codes.insert((gpu.*loose).begin(), (gpu.*loose).end());
    const bool is_sure = each.is_sure && !(gpu.*registered).empty();
    if (!codes.empty() && (need.file.empty() || (is_sure && !need.certain))) {
      need.file = each.file->name;
      need.certain = is_sure;
    }
  }
  if (codes.empty()) return std::nullopt;
  for (const Code& code : codes) need.value += (need.value.empty() ? "" : " ") + code_text(code);
  need.evidence = need.certain ? "it has kernels for no others" : "it may load these kernels";
  if (compiles) {
    need.certain = false;
    need.evidence = "it has these kernels, and may compile others as it runs";
  }
  return need;
}

/// The program's own kernels decide. A vendor's library has some for nearly every card.
template <class Code>
void add_kernel_need(std::span<const LoadedFile> loaded, NeedKind kind,
                     std::set<Code> GpuCode::* registered, std::set<Code> GpuCode::* loose,
                     Needs& needs) {
  std::optional<Need> need = kernel_need(loaded, kind, false, registered, loose);
  if (!need) need = kernel_need(loaded, kind, true, registered, loose);
  if (need) needs.add(std::move(*need));
}

void add_runtime_needs(const LoadedFile& loaded, Needs& needs) {
  const auto add = [&](const Version& runtime, std::string evidence) {
    needs.add({NeedKind::cuda_version, to_string(driver_cuda_for_runtime(runtime)), loaded.is_sure,
               loaded.file->name, std::move(evidence)});
  };
  if (const auto& runtime = loaded.image->gpu.cuda_runtime) add(runtime->version, runtime->because);
  for (const LinkedLibrary& library : loaded.image->libraries) {
    const std::optional<Version> runtime = cuda_runtime_in_name(library.name);
    if (runtime && !library.optional) add(*runtime, "it links " + library.name);
  }
}

}  // namespace

void add_gpu_needs(std::span<const LoadedFile> loaded, Needs& needs) {
  for (const LoadedFile& each : loaded) {
    if (each.image == nullptr) continue;
    add_runtime_needs(each, needs);
    const GpuCode& gpu = each.image->gpu;
    if (gpu.names_opencl && !is_vendors(each)) {
      needs.add({NeedKind::opencl, "", false, each.file->name, "it names OpenCL's functions"});
    }
    if (gpu.names_cuda) {
      needs.add({NeedKind::cuda_driver, "", false, each.file->name, "it names CUDA's functions"});
    }
  }
  add_kernel_need(loaded, NeedKind::cuda_code, &GpuCode::cuda, &GpuCode::loose_cuda, needs);
  add_kernel_need(loaded, NeedKind::amd_code, &GpuCode::amd, &GpuCode::loose_amd, needs);
}

}  // namespace hostfit::binaries
