#include "system/linux/elf_files.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <sys/auxv.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

#include "process/child.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

constexpr Seconds loader_time_limit{3};

/// The header of a 64-bit file is the same as far as `e_machine`.
std::optional<Elf32_Ehdr> header_of(const std::string& file) {
  Elf32_Ehdr header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  return header;
}

bool is_our_own_loader(const std::string& file) {
  Dl_info loader{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
  return dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) != 0 &&
         file == loader.dli_fname;
}

}  // namespace

bool is_for_another_architecture(const std::string& file) {
  static const std::optional<Elf32_Ehdr> ours = header_of("/proc/self/exe");
  const std::optional<Elf32_Ehdr> theirs = header_of(file);
  return ours && theirs &&
         (theirs->e_ident[EI_CLASS] != ours->e_ident[EI_CLASS] ||
          theirs->e_machine != ours->e_machine);
}

Answer hard_float(const Root& root, const std::string& path) {
  const std::optional<Elf32_Ehdr> header = header_of(root.at(path));
  const bool is_hard =
      header && header->e_machine == EM_ARM && (header->e_flags & EF_ARM_ABI_FLOAT_HARD) != 0;
  return is_hard ? Answer("yes") : std::nullopt;
}

// Only trying tells. Many 64-bit ARM cores have no 32-bit mode, a kernel may be built or booted
// without it, and ARMv6 dies on code for ARMv7; /proc/cpuinfo shows none of this plainly.
Answer loader_fault(const Root& root, const std::string& path) {
  const std::string loader = root.at(path);
  if (is_our_own_loader(loader)) return std::nullopt;
  // In the usual place, NixOS keeps a program that only says why it runs nothing.
  std::error_code error;
  if (contains(std::filesystem::canonical(loader, error).filename().string(), "stub-ld")) {
    return "is a stub";
  }
  // Any exit status will do: older loaders do not know this flag.
  const ChildResult result =
      run_child({.program = loader, .arguments = {"--version"}, .time_limit = loader_time_limit});
  if (result.ending == Ending::exited || result.ending == Ending::timed_out) return std::nullopt;
  return describe_ending(result);
}

}  // namespace hostfit::client
