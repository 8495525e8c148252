#include <fmt/core.h>

#include <algorithm>

#include "binaries/layout.hpp"

// Programs and libraries for macOS, by Apple's <mach-o/loader.h> and <mach-o/fat.h>.
namespace hostfit::binaries {
namespace {

constexpr std::uint32_t thin_magic = 0xfeedface;  // One more in a 64-bit file.
constexpr std::uint32_t fat_magic = 0xcafebabe;   // Likewise.
constexpr std::uint32_t wide_cpu = 0x01000000;
constexpr std::uint32_t x86_cpu = 7;

enum class LoadCommand : std::uint32_t {
  segment = 0x1,
  library = 0xc,
  wide_segment = 0x19,
  least_macos = 0x24,
  function_starts = 0x26,
  build_version = 0x32,
  weak_library = 0x80000018,
  reexported_library = 0x8000001f,
  main = 0x80000028,
};

bool is_magic(std::uint64_t word, std::uint32_t magic) {
  return word == magic || word == magic + 1;
}

std::string mach_o_cpu(std::uint32_t type) {
  switch (type) {
    case x86_cpu:
      return "i686";
    case x86_cpu | wide_cpu:
      return "x86_64";
    case 12:
      return "arm";
    case 12 | wide_cpu:
      return "arm64";
    case 18:
      return "powerpc";
    case 18 | wide_cpu:
      return "powerpc64";
    default:
      return fmt::format("machine{}", type);
  }
}

class MachOReader {
 public:
  MachOReader(FileBytes& file, Reading& reading)
      : file_(file), image_(reading.image), layout_(reading.layout) {}

  void read() {
    file_.require({0, 28});
    big_endian_ = is_magic(file_.big_endian(0, 4), thin_magic);
    if (!is_magic(u32(0), thin_magic)) fail_damaged("one of its images is no Mach-O file");
    const std::uint32_t cpu = u32(4);
    image_.platform = mach_o_cpu(cpu) + "-apple-darwin";
    const std::uint32_t type = u32(12);
    if (type == 2) image_.role = Role::program;
    if (type == 6 || type == 8) image_.role = Role::library;
    if ((cpu & ~wide_cpu) == x86_cpu) layout_.x86_bits = cpu == x86_cpu ? 32 : 64;

    std::uint64_t at = u32(0) == thin_magic ? 28 : 32;
    const std::uint64_t end = at + u32(20);
    file_.require({0, end});
    if (u32(16) > max_regions) fail_damaged("it has too many load commands");
    for (std::uint32_t left = u32(16); left > 0; --left) {
      const std::uint32_t size = u32(at + 4);
      if (size < 8 || at + size > end) fail_damaged("a load command has an impossible size");
      read_command(at, size);
      at += size;
    }
    if (layout_.x86_bits != 0) read_functions();
  }

 private:
  std::uint64_t number(std::uint64_t offset, std::size_t bytes) {
    return big_endian_ ? file_.big_endian(offset, bytes) : file_.little_endian(offset, bytes);
  }
  std::uint32_t u32(std::uint64_t offset) { return static_cast<std::uint32_t>(number(offset, 4)); }

  void read_command(std::uint64_t at, std::uint32_t size) {
    const auto command = static_cast<LoadCommand>(u32(at));
    switch (command) {
      case LoadCommand::segment:
      case LoadCommand::wide_segment:
        return read_segment({at, size}, command == LoadCommand::segment ? 4 : 8);
      case LoadCommand::library:
      case LoadCommand::weak_library:
      case LoadCommand::reexported_library:
        image_.libraries.push_back(
            {file_.text(at + u32(at + 8)), command == LoadCommand::weak_library});
        return;
      case LoadCommand::least_macos:
        return set_least_macos(u32(at + 8));
      case LoadCommand::build_version:
        if (u32(at + 8) == 1) set_least_macos(u32(at + 12));
        return;
      case LoadCommand::function_starts:
        starts_ = {u32(at + 8), u32(at + 12)};
        return;
      case LoadCommand::main:
        layout_.entry = text_address_ + number(at + 8, 8);
        layout_.startup = Layout::Startup::is_main;
        return;
    }
  }

  void set_least_macos(std::uint32_t packed) {
    const Version version = Version::of(packed >> 16U, packed >> 8U & 0xffU);
    image_.system = {version, "its deployment target is " + to_string(version)};
  }

  /// `width` is the size of an address.
  void read_segment(Extent command, std::size_t width) {
    const std::uint64_t fields = command.offset + 24;
    const Region segment{{number(fields + 2 * width, width), number(fields + 3 * width, width)},
                         number(fields, width)};
    if (segment.size == 0) return;
    file_.require(segment);
    layout_.loaded.push_back(segment);
    if (file_.text(command.offset + 8, 16) == "__TEXT") text_address_ = segment.address;
    const std::uint64_t section_bytes = width == 4 ? 68 : 80;
    for (std::uint64_t at = fields + 4 * width + 16;
         at + section_bytes <= command.offset + command.size; at += section_bytes) {
      if (++sections_read_ > max_regions) fail_damaged("it has too many sections");
      const std::string name = file_.text(at, 16);
      const Region region{{u32(at + 32 + 2 * width), number(at + 32 + width, width)},
                          number(at + 32, width)};
      if (name == "__text") layout_.code.push_back(region);
      if (name == "__nv_fatbin") layout_.cuda.push_back(region);
      if (name == "__cstring" || name == "__const") layout_.constants.push_back(region);
    }
  }

  /// Each start is the distance from the one before, in groups of seven bits.
  void read_functions() {
    if (layout_.code.empty()) return;
    const std::uint64_t code_end = layout_.code.front().address + layout_.code.front().size;
    std::vector<Function>& functions = layout_.functions;
    std::uint64_t address = text_address_;
    unsigned shift = 0;
    for (std::uint64_t at = 0; at < starts_.size && functions.size() < max_functions; ++at) {
      const auto byte = file_.number<std::uint8_t>(starts_.offset + at);
      if ((byte == 0 && shift == 0) || shift > 56) return;
      address += std::uint64_t{byte & 0x7fU} << shift;
      shift = (byte & 0x80U) != 0 ? shift + 7 : 0;
      if (shift != 0) continue;
      if (!functions.empty()) functions.back().end = address;
      functions.push_back({address, code_end});
    }
  }

  FileBytes& file_;
  Image& image_;
  Layout& layout_;
  bool big_endian_ = false;
  std::uint64_t text_address_ = 0;
  Extent starts_;
  std::size_t sections_read_ = 0;
};

}  // namespace

std::vector<Extent> mach_o_images(FileBytes& file) {
  if (file.size() < 8) return {};
  const std::uint64_t magic = file.big_endian(0, 4);
  if (is_magic(magic, thin_magic) || is_magic(file.little_endian(0, 4), thin_magic)) {
    return {{0, file.size()}};
  }
  // A Java class starts alike, and has its version, 45 or more, in the place of the count.
  constexpr std::uint64_t most_images = 16;
  const std::uint64_t count = file.big_endian(4, 4);
  if (!is_magic(magic, fat_magic) || count > most_images) return {};
  const std::size_t width = magic == fat_magic ? 4 : 8;
  const std::uint64_t entry_bytes = magic == fat_magic ? 20 : 32;
  file.require({8, count * entry_bytes});
  std::vector<Extent> images;
  std::vector<Extent> for_haswell;
  for (std::uint64_t at = 8; at < 8 + count * entry_bytes; at += entry_bytes) {
    constexpr std::uint64_t haswell = std::uint64_t{x86_cpu | wide_cpu} << 32U | 8U;
    (file.big_endian(at, 8) == haswell ? for_haswell : images)
        .push_back({file.big_endian(at + 8, width), file.big_endian(at + 8 + width, width)});
  }
  // A machine's first image is the one whose needs count, and older Macs take the plain one.
  images.insert(images.end(), for_haswell.begin(), for_haswell.end());
  return images;
}

void read_mach_o(FileBytes& file, Reading& reading) { MachOReader(file, reading).read(); }

}  // namespace hostfit::binaries
