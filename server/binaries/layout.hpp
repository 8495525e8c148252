#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "binaries/binary.hpp"
#include "binaries/file_bytes.hpp"

// The reader of each format says where things are. What is there is then read in one way for all.
namespace hostfit::binaries {

// Bounds on what is kept of one file, far above those of real programs.
inline constexpr std::size_t max_libraries = 1024;
inline constexpr std::size_t max_regions = 4096;
inline constexpr std::size_t max_functions = std::size_t{1} << 20U;
inline constexpr std::size_t max_symbols = std::size_t{1} << 14U;

/// A part of the file, and its address once it is loaded.
struct Region : Extent {
  std::uint64_t address = 0;

  [[nodiscard]] bool covers(std::uint64_t place) const {
    return place >= address && place - address < size;
  }
};

struct Function {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  auto operator<=>(const Function&) const = default;
};

struct Layout {
  /// How the code at `entry` comes to the program's `main`.
  enum class Startup : std::uint8_t { none, is_main, system_v, windows };

  std::vector<Region> loaded;
  std::vector<Region> code;
  std::vector<Region> constants;
  std::vector<Region> cuda;
  std::vector<Region> amd;

  // The rest is for x86 code alone.
  unsigned x86_bits = 0;
  unsigned declared_level = 0;  ///< The x86-64 level that the loader insists on.
  bool asks_windows_about_cpu = false;
  Startup startup = Startup::none;
  std::uint64_t entry = 0;
  std::uint64_t global_offset_table = 0;
  std::vector<Function> functions;  ///< From the unwinding tables, which need not list them all.
  std::vector<std::uint64_t> constructors;       ///< The first few of those that run before `main`.
  std::map<std::uint64_t, std::string> imports;  ///< By the slot that holds the function's address.
  std::map<std::string, std::uint64_t> exports;

  /// Where in the file an address is loaded from.
  [[nodiscard]] std::optional<std::uint64_t> offset_of(std::uint64_t address) const {
    for (const Region& region : loaded) {
      if (region.covers(address)) return region.offset + (address - region.address);
    }
    return std::nullopt;
  }
};

/// An image as it is being read. What was read before a reader throws is kept.
struct Reading {
  Image image;
  Layout layout;
  std::vector<Flaw> flaws;
};

void read_elf(FileBytes& file, Reading& reading);
/// False when the file only happens to start with "MZ".
bool is_pe(FileBytes& file);
void read_pe(FileBytes& file, Reading& reading);
/// The images of a Mach-O file, thin or fat. None when it is another kind of file.
std::vector<Extent> mach_o_images(FileBytes& file);
void read_mach_o(FileBytes& file, Reading& reading);

/// Finds the kernels and the GPU runtime in a program.
void read_gpu_code(FileBytes& file, Reading& reading);
/// The kernels of a file that is nothing else: a fat binary, a cubin, PTX or an AMD code object.
std::optional<GpuCode> read_kernel_file(FileBytes& file);

void read_instruction_sets(FileBytes& file, Reading& reading);

/// Keeps the higher of the two.
inline void raise_to(std::optional<LeastVersion>& least, LeastVersion other) {
  if (!least || least->version < other.version) least = std::move(other);
}

}  // namespace hostfit::binaries
