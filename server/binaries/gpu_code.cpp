#include <elf.h>
#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "binaries/layout.hpp"
#include "support/text.hpp"

// The kernels that a program holds for NVIDIA's and AMD's cards. NVIDIA does not document its fat
// binaries: the offsets here were found in nvcc's output, and checked against cuobjdump.
namespace hostfit::binaries {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba\x01\x00\x10\x00"sv;
constexpr std::string_view amd_triple = "amdgcn-amd-amdhsa--";
constexpr std::string_view ptx_target = ".target sm_";
constexpr std::string_view opencl_function = "clGetPlatformIDs";
constexpr std::string_view cuda_function = "cuDeviceGetCount";
constexpr std::string_view compiler_function = "rtcCompileProgram";
constexpr std::string_view compiler_message = "NVRTC_ERROR_COMPILATION";
constexpr std::string_view runtime_message =
    "CUDA driver version is insufficient for CUDA runtime version";
constexpr std::size_t max_kernel_kinds = 256;

/// Which of the texts above a program's constants hold. Those can be large, so they are read once.
class Marks {
 public:
  Marks(FileBytes& file, const Layout& layout) {
    const std::size_t step = FileBytes::window_bytes - runtime_message.size();
    for (const Region& region : layout.constants) {
      FileBytes part = file.slice(region);
      for (std::uint64_t at = 0; at < region.size; at += step) {
        const std::string_view piece = part.up_to(at, FileBytes::window_bytes);
        std::erase_if(absent_, [&](std::string_view mark) {
          return memmem(piece.data(), piece.size(), mark.data(), mark.size()) != nullptr;
        });
      }
    }
  }

  [[nodiscard]] bool has(std::string_view mark) const {
    return std::ranges::count(absent_, mark) == 0;
  }

 private:
  std::vector<std::string_view> absent_{fatbin_magic,     amd_triple,     ptx_target,
                                        opencl_function,  cuda_function,  compiler_function,
                                        compiler_message, runtime_message};
};

/// One form of the kernels of one source file.
struct FatbinEntry {
  static constexpr std::uint64_t least_header_bytes = 48;
  static constexpr std::uint64_t packed_by_lz4 = 0x2000;
  static constexpr std::uint64_t packed_by_zstd = 0x8000;
  static constexpr std::uint64_t for_exact_chip = 0x100000;
  static constexpr std::uint64_t for_family = 0x200000;
  enum class Kind : std::uint16_t { ptx = 1, machine_code = 2 };

  Kind kind;
  Extent payload;
  std::uint32_t packed_bytes;
  Version language;
  std::uint32_t architecture;
  std::uint64_t flags;
  std::uint64_t unpacked_bytes;

  static FatbinEntry at(FileBytes& file, std::uint64_t offset) {
    const auto header_bytes = file.number<std::uint32_t>(offset + 4);
    return {file.number<Kind>(offset),
            {offset + header_bytes, file.number<std::uint64_t>(offset + 8)},
            file.number<std::uint32_t>(offset + 16),
            Version::of(file.little_endian(offset + 26, 2), file.little_endian(offset + 24, 2)),
            file.number<std::uint32_t>(offset + 28),
            file.number<std::uint64_t>(offset + 40),
            header_bytes >= 64 ? file.number<std::uint64_t>(offset + 56) : 0};
  }

  [[nodiscard]] CudaCode code() const {
    CudaCode code{.is_ptx = kind == Kind::ptx, .architecture = architecture};
    if ((flags & for_family) != 0) code.reach = CudaCode::Reach::family;
    if ((flags & for_exact_chip) != 0) code.reach = CudaCode::Reach::exact;
    if (code.is_ptx) code.compiler = cuda_for_ptx(language);
    return code;
  }
};

/// The payload of a small entry. Empty when it is large, or cannot be unpacked.
std::string small_payload(FileBytes& file, const FatbinEntry& entry) {
  constexpr std::uint64_t small = std::uint64_t{16} << 10U;
  if (entry.payload.size > small || entry.unpacked_bytes > small) return {};
  const std::string_view stored = file.up_to(entry.payload.offset, entry.payload.size);
  const std::string_view packed = stored.substr(0, entry.packed_bytes);
  std::string plain(entry.unpacked_bytes, '\0');
  if ((entry.flags & FatbinEntry::packed_by_zstd) != 0) {
    const std::size_t size =
        ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
    return size == plain.size() ? plain : "";
  }
  if ((entry.flags & FatbinEntry::packed_by_lz4) != 0) {
    const int size =
        LZ4_decompress_safe(packed.data(), plain.data(), static_cast<int>(packed.size()),
                            static_cast<int>(plain.size()));
    return size > 0 ? plain : "";
  }
  return entry.packed_bytes == 0 ? std::string(stored) : "";
}

/// nvcc adds an entry for its default card to every program that it links, with nothing in it.
bool holds_no_kernel(FileBytes& file, const FatbinEntry& entry) {
  const std::string payload = small_payload(file, entry);
  if (entry.kind == FatbinEntry::Kind::ptx) {
    return contains(payload, ".target") && !contains(payload, ".entry");
  }
  return payload.starts_with("\177ELF") && !contains(payload, ".text.");
}

/// Adds the kernels of the fat binary at `start`, and returns where it ends. Sets `open_ended`
/// when it holds something that is not understood, and so may serve any card.
std::uint64_t read_fatbin(FileBytes& file, std::uint64_t start, std::set<CudaCode>& codes,
                          bool& open_ended) {
  std::uint64_t at = start + 16;
  if (!file.holds({start, 16})) return at;
  const auto size = file.number<std::uint64_t>(start + 8);
  if (!file.holds({at, size})) return at;
  const std::uint64_t end = at + size;
  while (at + FatbinEntry::least_header_bytes <= end && file.holds({at, 64})) {
    const FatbinEntry entry = FatbinEntry::at(file, at);
    if (entry.payload.offset < at + FatbinEntry::least_header_bytes || !file.holds(entry.payload)) {
      open_ended = true;
      break;
    }
    const bool known =
        (entry.kind == FatbinEntry::Kind::ptx || entry.kind == FatbinEntry::Kind::machine_code) &&
        entry.architecture >= 10 && entry.architecture <= 999 && codes.size() < max_kernel_kinds;
    // Newer toolkits put a second form of machine code beside the first.
    constexpr auto companion = FatbinEntry::Kind{16};
    if (!known && entry.kind != companion) open_ended = true;
    if (known && !codes.contains(entry.code()) && !holds_no_kernel(file, entry)) {
      codes.insert(entry.code());
    }
    at = entry.payload.offset + entry.payload.size;
  }
  return end;
}

/// Goes from one fat binary to the next, without reading the kernels between.
void read_fatbins(FileBytes& file, Extent part, std::set<CudaCode>& codes, bool& open_ended) {
  const std::uint64_t end = part.offset + part.size;
  for (std::uint64_t at = part.offset; at < end;) {
    if (file.up_to(at, fatbin_magic.size()) != fatbin_magic) {
      const std::uint64_t from = std::exchange(at, end);
      file.find_each({from, end - from}, fatbin_magic, [&](std::uint64_t found) {
        at = found;
        return false;
      });
    }
    if (at < end) at = read_fatbin(file, at, codes, open_ended);
  }
}

std::string word_at(FileBytes& file, std::uint64_t offset) {
  const std::string_view text = file.up_to(offset, 24);
  return std::string(
      text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-0123456789")));
}

void read_ptx_targets(FileBytes& file, Extent part, std::set<CudaCode>& codes) {
  file.find_each(part, ptx_target, [&](std::uint64_t at) {
    const auto code = CudaCode::parse("compute_" + word_at(file, at + ptx_target.size()));
    if (code) codes.insert(*code);
    return codes.size() < max_kernel_kinds;
  });
}

void read_amd_targets(FileBytes& file, Extent part, std::set<std::string>& targets) {
  file.find_each(part, amd_triple, [&](std::uint64_t at) {
    // Other bytes follow the name directly, and may look like more of it.
    const std::string word = word_at(file, at + amd_triple.size());
    const std::size_t generic = word.find("-generic");
    const std::string name = generic != std::string::npos
                                 ? word.substr(0, generic + "-generic"sv.size())
                                 : word.substr(0, word.starts_with("gfx1") ? 7 : 6);
    if (AmdCode::parse(name)) targets.insert(name);
    return targets.size() < max_kernel_kinds;
  });
}

void read_amd_bundles(FileBytes& file, const Region& region, Reading& reading) {
  GpuCode& gpu = reading.image.gpu;
  if (file.up_to(region.offset, 4) == "CCOB") {
    reading.flaws.push_back({Flaw::Kind::opaque, "holds AMD kernels in a compressed bundle"});
    gpu.compiles_kernels = true;
    return;
  }
  read_amd_targets(file, region, gpu.amd);
  if (file.has(region, "spirv64-amd-amdhsa")) gpu.compiles_kernels = true;
}

/// The runtime has no version string. Its cudaRuntimeGetVersion stores the number and returns 0,
/// in the same few x86-64 instructions in every release. Of several such places the lowest counts.
std::optional<Version> linked_cuda_runtime(FileBytes& file, const Layout& layout) {
  const bool windows = file.up_to(0, 2) == "MZ";
  std::optional<Version> lowest;
  for (const Region& region : layout.code) {
    file.find_each(region, windows ? "\0\0\x33\xc0\xc3"sv : "\0\0\x31\xc0\xc3"sv, [&](auto at) {
      if (at < 4 || file.up_to(at - 4, 2) != (windows ? "\xc7\x01" : "\xc7\x07")) return true;
      const unsigned number = file.number<std::uint16_t>(at - 2);
      if (number >= 5000 && number < 30000 && number % 10 == 0 && number % 1000 < 100) {
        const Version version = Version::of(number / 1000, number % 1000 / 10);
        if (!lowest || version < *lowest) lowest = version;
      }
      return true;
    });
  }
  return lowest;
}

std::optional<CudaCode> cubin_code(FileBytes& file) {
  // The architecture moved up by a byte in version 8 of the ABI.
  const bool later = file.number<std::uint8_t>(EI_ABIVERSION) >= 8;
  const std::uint64_t flags = file.number<char>(EI_CLASS) == ELFCLASS64 ? 48 : 36;
  return CudaCode::parse(fmt::format("sm_{}", file.little_endian(flags + (later ? 1 : 0), 1)));
}

}  // namespace

void read_gpu_code(FileBytes& file, Reading& reading) {
  const Layout& layout = reading.layout;
  GpuCode& gpu = reading.image.gpu;
  for (const Region& region : layout.cuda)
    read_fatbins(file, region, gpu.cuda, gpu.compiles_kernels);
  for (const Region& region : layout.amd) read_amd_bundles(file, region, reading);
  const Marks marks(file, layout);
  gpu.names_opencl = marks.has(opencl_function);
  gpu.names_cuda = marks.has(cuda_function);
  const bool links_gpu_library = std::ranges::any_of(reading.image.libraries, [](const auto& each) {
    return contains_any_case(each.name, "cuda") || contains_any_case(each.name, "amdhip") ||
           contains_any_case(each.name, "hsa-runtime");
  });
  if (!gpu.names_cuda && !links_gpu_library && layout.cuda.empty() && layout.amd.empty()) return;

  for (const Region& region : layout.constants) {
    bool open_ended = false;
    if (marks.has(fatbin_magic)) read_fatbins(file, region, gpu.loose_cuda, open_ended);
    if (marks.has(ptx_target)) read_ptx_targets(file, region, gpu.loose_cuda);
    if (marks.has(amd_triple)) read_amd_targets(file, region, gpu.loose_amd);
  }
  if (marks.has(compiler_function) || marks.has(compiler_message)) gpu.compiles_kernels = true;
  if (marks.has(runtime_message)) {
    if (const std::optional<Version> runtime = linked_cuda_runtime(file, layout)) {
      gpu.cuda_runtime = {*runtime, "it holds the CUDA runtime " + to_string(*runtime)};
    }
  }
}

std::optional<GpuCode> read_kernel_file(FileBytes& file) {
  const std::string head(file.up_to(0, 1024));
  const bool is_elf = head.starts_with("\177ELF") && head.size() >= sizeof(Elf64_Ehdr);
  const unsigned machine = is_elf ? file.number<std::uint16_t>(18) : EM_NONE;
  const Extent whole{0, file.size()};
  GpuCode gpu;
  if (head.starts_with(fatbin_magic)) {
    read_fatbins(file, whole, gpu.loose_cuda, gpu.compiles_kernels);
  } else if (machine == EM_CUDA) {
    if (const std::optional<CudaCode> code = cubin_code(file)) gpu.loose_cuda.insert(*code);
  } else if (machine == EM_AMDGPU || head.starts_with("__CLANG_OFFLOAD_BUNDLE__")) {
    read_amd_targets(file, whole, gpu.loose_amd);
  } else if (!contains(head, "\0"sv) && contains(head, ".version ") && contains(head, ptx_target)) {
    read_ptx_targets(file, {0, head.size()}, gpu.loose_cuda);
  } else {
    return std::nullopt;
  }
  return gpu;
}

}  // namespace hostfit::binaries
