#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hardware/program_targets.hpp"
#include "hostfit/common/version.hpp"

// What one file holds. Reading never runs the file, and keeps only a small part of it in memory.
namespace hostfit::binaries {

enum class Format : std::uint8_t { data, empty, script, wrapper_job, gpu_code, elf, pe, mach_o };
enum class Role : std::uint8_t { program, library, other };
enum class CLibrary : std::uint8_t { none, glibc, musl, other };

/// The least version of something that a file asks for, and the name that asks for it.
struct LeastVersion {
  Version version;
  std::string because;
};

struct LinkedLibrary {
  std::string name;
  bool optional = false;  ///< The file starts without it.
  std::optional<LeastVersion> glibc;
  std::optional<LeastVersion> libstdcxx;  ///< As a GLIBCXX version.
};

/// An x86 instruction set beyond the baseline, by Linux's name for the CPU feature.
struct InstructionSet {
  enum class Use : std::uint8_t {
    in_places,   ///< The file may choose whether to run these instructions.
    throughout,  ///< A library was built for it, but a program may choose whether to call it.
    always,
  };

  std::string feature;
  Use use = Use::in_places;
  std::string evidence;
};

struct GpuCode {
  /// Kernels that the runtime registers as the file loads.
  std::set<CudaCode> cuda;
  std::set<std::string> amd;
  /// Kernels that are plain data, which a program may or may not hand to a driver.
  std::set<CudaCode> loose_cuda;
  std::set<std::string> loose_amd;
  std::optional<LeastVersion> cuda_runtime;  ///< Of a runtime that is linked in.
  bool compiles_kernels = false;             ///< It may make kernels for any card as it runs.
  bool names_opencl = false;                 ///< It may open OpenCL's library by itself.
  bool names_cuda = false;
};

/// The code for one machine. Only a fat Mach-O file has several.
struct Image {
  std::string platform;  ///< In the manner of BOINC's names, such as "aarch64-unknown-linux-gnu".
  Role role = Role::other;
  std::string loader;
  CLibrary c_library = CLibrary::none;
  std::optional<LeastVersion> system;  ///< Of Windows's kernel, or of macOS.
  std::vector<LinkedLibrary> libraries;
  bool has_own_folders = false;  ///< Its RPATH or RUNPATH names a folder of the host.
  std::vector<InstructionSet> instruction_sets;
  /// The functions of other files that every run of a program calls.
  std::set<std::string> always_calls;
  /// For a library, the CPU features that a call of each function cannot do without.
  std::map<std::string, std::vector<std::string>> call_needs;
  GpuCode gpu;
};

struct Flaw {
  enum class Kind : std::uint8_t {
    cut_off,       ///< A part that the system loads is missing.
    tail_missing,  ///< Only parts that the system does not load are missing.
    damaged,
    opaque,  ///< It is packed, or in a form that is not read.
  };

  Kind kind = Kind::damaged;
  std::string text;  ///< What follows the file's name in a sentence.
};

struct Binary {
  Format format = Format::data;
  std::vector<Image> images;
  std::string interpreter;         ///< A script's first line, without "#!".
  std::vector<std::string> tasks;  ///< The programs that a wrapper's job file names.
  std::vector<Flaw> flaws;
};

/// Reads an open file. Whatever is wrong with its contents is a flaw, and nothing is thrown.
Binary read_binary(int descriptor);
/// Throws `InputError` when it is no regular file, or cannot be opened.
Binary read_binary(const std::filesystem::path& file);

/// Such as "ELF program" or "script".
std::string kind_of(const Binary& binary);

}  // namespace hostfit::binaries
