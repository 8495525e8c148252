#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "binaries/layout.hpp"
#include "support/text.hpp"

// Windows programs and DLLs, by Microsoft's "PE Format".
namespace hostfit::binaries {
namespace {

constexpr std::uint64_t pe_pointer_offset = 0x3c;
constexpr std::uint64_t pe_section_bytes = 40;

enum class PeDirectory : std::uint8_t { imports = 1, exceptions = 3, delayed = 13, dot_net = 14 };

struct LaterFunctions {
  Version windows;
  std::string_view names;
};

/// Functions of kernel32.dll that runtime libraries import, by the Windows that brought them. The
/// loader refuses a program that imports one which is missing, whatever its header says.
constexpr auto later_functions = std::to_array<LaterFunctions>({
    {Version::of(6, 0),
     "AcquireSRWLockExclusive GetFinalPathNameByHandleW GetTickCount64 InitOnceExecuteOnce "
     "InitializeConditionVariable InitializeCriticalSectionEx SleepConditionVariableCS"},
    {Version::of(6, 1),
     "GetActiveProcessorCount GetLogicalProcessorInformationEx K32GetProcessMemoryInfo "
     "SetThreadGroupAffinity TryAcquireSRWLockExclusive"},
    {Version::of(6, 2),
     "CopyFile2 CreateFile2 GetCurrentThreadStackLimits GetSystemTimePreciseAsFileTime "
     "PrefetchVirtualMemory"},
    {Version::of(10, 0), "GetSystemCpuSetInformation IsWow64Process2 SetThreadDescription"},
});

std::string pe_platform(unsigned machine) {
  switch (machine) {
    case 0x14c:
      return "windows_intelx86";
    case 0x8664:
      return "windows_x86_64";
    case 0xaa64:
      return "windows_arm64";
    case 0x1c4:
      return "windows_arm";
    default:
      return fmt::format("windows_machine{}", machine);
  }
}

class PeReader {
 public:
  PeReader(FileBytes& file, Reading& reading)
      : file_(file), image_(reading.image), layout_(reading.layout) {}

  void read() {
    file_.require({pe_pointer_offset, 4});
    const std::uint64_t header = std::uint64_t{u32(pe_pointer_offset)} + 4;
    file_.require({header, 20});
    const unsigned machine = u16(header);
    image_.platform = pe_platform(machine);
    image_.role = (u16(header + 18) & 0x2000U) != 0 ? Role::library : Role::program;
    optional_ = header + 20;
    const std::uint64_t sections = optional_ + u16(header + 16);
    const unsigned count = u16(header + 2);
    if (count > max_regions) fail_damaged("it has too many sections");
    file_.require({sections, count * pe_section_bytes});
    if (u16(optional_) != 0x10b && u16(optional_) != 0x20b)
      fail_damaged("its header makes no sense");
    wide_ = u16(optional_) == 0x20b;
    for (unsigned index = 0; index < count; ++index)
      read_section(sections + index * pe_section_bytes);
    const auto last = std::ranges::max_element(
        layout_.loaded, {}, [](const Region& region) { return region.offset + region.size; });
    if (last != layout_.loaded.end()) file_.require(*last);

    // The loader looks at the subsystem's version, and only at a program's.
    const Version subsystem = Version::of(u16(optional_ + 48), u16(optional_ + 50));
    if (image_.role == Role::program) {
      raise_to(image_.system, {subsystem, "its header asks for subsystem " + to_string(subsystem)});
    }
    read_imports();
    read_delayed_imports();
    // The code of a .NET program is not the machine's.
    if (directory(PeDirectory::dot_net).size != 0 || (machine != 0x14c && machine != 0x8664))
      return;
    layout_.x86_bits = wide_ ? 64 : 32;
    layout_.entry = u32(optional_ + 16);
    if (image_.role == Role::program) layout_.startup = Layout::Startup::windows;
    if (wide_) read_functions();
  }

 private:
  std::uint16_t u16(std::uint64_t offset) { return file_.number<std::uint16_t>(offset); }
  std::uint32_t u32(std::uint64_t offset) { return file_.number<std::uint32_t>(offset); }

  std::uint64_t offset_of(std::uint64_t address) const {
    const std::optional<std::uint64_t> offset = layout_.offset_of(address);
    if (!offset) fail_damaged("one of its tables points outside the program");
    return *offset;
  }

  Extent directory(PeDirectory which) {
    const std::uint64_t count = optional_ + (wide_ ? 108 : 92);
    const auto index = static_cast<std::uint64_t>(which);
    if (index >= u32(count) || u32(count + 4 + 8 * index) == 0) return {};
    return {offset_of(u32(count + 4 + 8 * index)), u32(count + 8 + 8 * index)};
  }

  void read_section(std::uint64_t at) {
    const std::string name = file_.text(at, 8);
    const std::uint32_t in_memory = u32(at + 8);
    const std::uint32_t in_file = u32(at + 16);
    if (in_file == 0 || u32(at + 20) == 0) return;
    const Region region{{u32(at + 20), in_memory == 0 ? in_file : std::min(in_file, in_memory)},
                        u32(at + 12)};
    layout_.loaded.push_back(region);
    constexpr std::uint32_t executable = 0x20000000;
    if ((u32(at + 36) & executable) != 0) {
      layout_.code.push_back(region);
    } else if (name == ".nv_fatb") {
      layout_.cuda.push_back(region);
    } else if (name == ".hip_fat") {
      layout_.amd.push_back(region);
    } else if (name == ".rdata" || name == ".data") {
      layout_.constants.push_back(region);
    }
  }

  void add_library(std::uint32_t name, bool optional) {
    if (image_.libraries.size() == max_libraries) fail_damaged("it names too many libraries");
    image_.libraries.push_back({file_.text(offset_of(name)), optional});
  }

  void read_imports() {
    const Extent table = directory(PeDirectory::imports);
    for (std::uint64_t at = table.offset; table.size != 0 && u32(at + 12) != 0; at += 20) {
      add_library(u32(at + 12), false);
      if (equals_any_case(image_.libraries.back().name, "kernel32.dll")) {
        read_kernel_functions(offset_of(u32(at) != 0 ? u32(at) : u32(at + 16)));
      }
    }
  }

  void read_kernel_functions(std::uint64_t at) {
    const std::size_t width = wide_ ? 8 : 4;
    for (; functions_read_ < max_symbols; at += width, ++functions_read_) {
      const std::uint64_t entry = file_.little_endian(at, width);
      if (entry == 0) return;
      const std::optional<std::uint64_t> hint = layout_.offset_of(entry);
      if (!hint) continue;  // It is imported by number.
      const std::string name = file_.text(*hint + 2);
      if (name == "IsProcessorFeaturePresent") layout_.asks_windows_about_cpu = true;
      for (const LaterFunctions& row : later_functions) {
        if (!name.empty() && contains_word(row.names, name)) {
          raise_to(image_.system, {row.windows, "it imports " + name});
        }
      }
    }
  }

  void read_delayed_imports() {
    const Extent table = directory(PeDirectory::delayed);
    // The first field is 1 in all but the oldest form, which is passed over.
    for (std::uint64_t at = table.offset; table.size != 0 && u32(at) == 1; at += 32) {
      add_library(u32(at + 4), true);
    }
  }

  void read_functions() {
    const Extent table = directory(PeDirectory::exceptions);
    const std::uint64_t count = std::min<std::uint64_t>(table.size / 12, max_functions);
    for (std::uint64_t index = 0; index < count; ++index) {
      const std::uint64_t at = table.offset + 12 * index;
      layout_.functions.push_back({u32(at), u32(at + 4)});
    }
  }

  FileBytes& file_;
  Image& image_;
  Layout& layout_;
  std::uint64_t optional_ = 0;  ///< Where the "optional header" starts.
  bool wide_ = false;
  std::size_t functions_read_ = 0;
};

}  // namespace

bool is_pe(FileBytes& file) {
  if (file.up_to(0, 2) != "MZ") return false;
  // A header that is cut short has zeros in it, and text has none.
  if (!file.holds({pe_pointer_offset, 4}))
    return file.size() >= 8 && file.up_to(0, 8).find('\0') < 8;
  const auto header = file.number<std::uint32_t>(pe_pointer_offset);
  // Linkers put the header within the first page, so a file that ends before it is cut off.
  if (!file.holds({header, 4})) return header < 4096;
  return file.up_to(header, 4) == std::string_view("PE\0\0", 4);
}

void read_pe(FileBytes& file, Reading& reading) { PeReader(file, reading).read(); }

}  // namespace hostfit::binaries
