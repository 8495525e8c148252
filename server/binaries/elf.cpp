#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "binaries/layout.hpp"
#include "support/text.hpp"

// ELF files, through libelf. What the loader needs is read from the program headers, as the loader
// reads it, so a file whose sections were stripped needs the same.
namespace hostfit::binaries {
namespace {

/// libelf reads a table whole, so larger ones are read only this far.
constexpr std::uint64_t max_table_bytes = std::uint64_t{1} << 20U;
constexpr std::size_t max_sections = 16384;

struct ElfMachine {
  unsigned number;
  std::array<std::string_view, 4> names;  ///< Little-endian 32 and 64 bits, then big-endian.
};

constexpr auto elf_machines = std::to_array<ElfMachine>({
    {EM_386, {"i686", "i686", "i686", "i686"}},
    {EM_X86_64, {"x86_64", "x86_64", "x86_64", "x86_64"}},
    {EM_ARM, {"arm", "arm", "armeb", "armeb"}},
    {EM_AARCH64, {"aarch64", "aarch64", "aarch64_be", "aarch64_be"}},
    {EM_PPC, {"powerpc", "powerpc", "powerpc", "powerpc"}},
    {EM_PPC64, {"powerpc64le", "powerpc64le", "powerpc64", "powerpc64"}},
    {EM_RISCV, {"riscv32", "riscv64", "riscv32", "riscv64"}},
    {EM_MIPS, {"mipsel", "mips64el", "mips", "mips64"}},
    {EM_SPARC, {"sparc", "sparc", "sparc", "sparc"}},
    {EM_SPARC32PLUS, {"sparc", "sparc", "sparc", "sparc"}},
    {EM_SPARCV9, {"sparc64", "sparc64", "sparc64", "sparc64"}},
    {EM_S390, {"s390", "s390x", "s390", "s390x"}},
    {258, {"loongarch32", "loongarch64", "loongarch32", "loongarch64"}},
});

std::string elf_cpu(const GElf_Ehdr& header) {
  const auto* const row = std::ranges::find(elf_machines, header.e_machine, &ElfMachine::number);
  if (row == elf_machines.end()) return fmt::format("machine{}", header.e_machine);
  return std::string(row->names[(header.e_ident[EI_CLASS] == ELFCLASS64 ? 1 : 0) +
                                (header.e_ident[EI_DATA] == ELFDATA2MSB ? 2 : 0)]);
}

std::string elf_platform(const GElf_Ehdr& header, std::string_view loader) {
  const std::string cpu = elf_cpu(header);
  if (loader.starts_with("/system/bin/linker")) {
    return (header.e_machine == EM_386 ? "x86" : cpu) + "-android-linux-gnu";
  }
  const bool is_x86 = header.e_machine == EM_386 || header.e_machine == EM_X86_64;
  const std::string start = cpu + (is_x86 ? "-pc-" : "-unknown-");
  const unsigned system = header.e_ident[EI_OSABI];
  if (system == ELFOSABI_FREEBSD || loader == "/libexec/ld-elf.so.1") return start + "freebsd";
  if (system == ELFOSABI_SOLARIS ||
      (loader.starts_with("/usr/lib/") && loader.ends_with("/ld.so.1"))) {
    return start + "solaris";
  }
  if (loader == "/usr/libexec/ld.so") return start + "openbsd";
  if (loader.ends_with("/ld.elf_so")) return start + "netbsd";
  if (header.e_machine == EM_ARM) {
    const bool hard = (header.e_flags & EF_ARM_ABI_FLOAT_HARD) != 0 || contains(loader, "armhf");
    return start + (hard ? "linux-gnueabihf" : "linux-gnueabi");
  }
  const bool x32 = header.e_machine == EM_X86_64 && header.e_ident[EI_CLASS] == ELFCLASS32;
  return start + (x32 ? "linux-gnux32" : "linux-gnu");
}

CLibrary c_library_of(const Image& image) {
  const auto links = [&](std::string_view start) {
    return std::ranges::any_of(image.libraries,
                               [&](const auto& each) { return each.name.starts_with(start); });
  };
  if (contains(image.loader, "ld-musl") || links("libc.musl")) return CLibrary::musl;
  if (!contains(image.platform, "linux") || contains(image.platform, "android")) {
    return CLibrary::other;
  }
  if (contains(image.loader, "ld-linux") || links("libc.so.6")) return CLibrary::glibc;
  return image.loader.empty() ? CLibrary::none : CLibrary::other;
}

/// The C++ ABI's own versions, by the GLIBCXX version of the release that brought them.
Version glibcxx_of_cxxabi(const Version& abi) {
  constexpr std::array<std::uint32_t, 16> patches{0,  1,  10, 11, 14, 15, 17, 18,
                                                  20, 21, 22, 23, 26, 29, 31, 33};
  if (abi.parts[2] == 0) return Version::of(3, 4);
  if (abi.parts[2] >= patches.size()) return Version::of(3, 4, patches.back() + 1);
  return Version::of(3, 4, patches[abi.parts[2]]);
}

void note_symbol_version(const std::string& name, LinkedLibrary& library) {
  const std::size_t bar = name.find('_');
  if (bar == std::string::npos) return;
  const std::string_view family = std::string_view(name).substr(0, bar);
  const std::optional<Version> version =
      name == "GLIBC_ABI_DT_RELR" ? Version::of(2, 36) : Version::parse(name.substr(bar + 1));
  if (!version) return;
  // libgcc_s has a version of its own that is named GLIBC_2.0.
  if (family == "GLIBC" && !library.name.starts_with("libgcc_s")) {
    raise_to(library.glibc, {*version, name});
  }
  if (family == "GLIBCXX") raise_to(library.libstdcxx, {*version, name});
  if (family == "CXXABI") raise_to(library.libstdcxx, {glibcxx_of_cxxabi(*version), name});
}

class ElfReader {
 public:
  ElfReader(FileBytes& file, Reading& reading)
      : file_(file), reading_(reading), image_(reading.image), layout_(reading.layout) {}

  void read() {
    open();
    read_segments();
    read_dynamic();
    image_.c_library = c_library_of(image_);
    image_.role = role();
    if (!read_sections()) take_segments_as_sections();
    if (header_.e_machine != EM_386 && header_.e_machine != EM_X86_64) return;
    layout_.x86_bits = header_.e_machine == EM_386 ? 32 : 64;
    layout_.entry = header_.e_entry;
    layout_.global_offset_table = tag(DT_PLTGOT);
    if (image_.role == Role::program) layout_.startup = Layout::Startup::system_v;
    if (image_.role == Role::program && header_.e_machine == EM_X86_64) read_imports();
  }

 private:
  [[noreturn]] static void fail_in_libelf() { fail_damaged(elf_errmsg(-1)); }

  void open() {
    [[maybe_unused]] static const unsigned started = elf_version(EV_CURRENT);
    const bool wide = file_.size() > EI_CLASS && file_.number<char>(EI_CLASS) == ELFCLASS64;
    file_.require({0, wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)});
    // With none in the header, libelf would set memory aside for as many as the file claims.
    const bool counts_elsewhere = file_.number<std::uint16_t>(wide ? 60 : 48) == 0 &&
                                  file_.little_endian(wide ? 40 : 32, wide ? 8 : 4) != 0;
    if (counts_elsewhere) throw Unreadable(Flaw::Kind::opaque, "has too many sections to be read");
    elf_.reset(elf_begin(file_.descriptor(), ELF_C_READ, nullptr));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr) {
      fail_damaged("its ELF header makes no sense");
    }
    image_.platform = elf_platform(header_, "");
  }

  Elf_Data* table(Extent part, Elf_Type type) {
    if (part.offset > file_.size()) fail_damaged("one of its tables points outside the file");
    const std::uint64_t size = std::min({part.size, max_table_bytes, file_.size() - part.offset});
    Elf_Data* const data =
        elf_getdata_rawchunk(elf_.get(), static_cast<std::int64_t>(part.offset), size, type);
    if (data == nullptr) fail_in_libelf();
    return data;
  }

  std::uint64_t offset_of(std::uint64_t address) const {
    const std::optional<std::uint64_t> offset = layout_.offset_of(address);
    if (!offset) fail_damaged("its dynamic section points outside the program");
    return *offset;
  }

  std::uint64_t tag(std::int64_t name) const {
    const auto found = tags_.find(name);
    return found == tags_.end() ? 0 : found->second;
  }

  std::string name_at(std::uint64_t index) { return file_.text(offset_of(tag(DT_STRTAB)) + index); }

  void read_segments() {
    if (header_.e_phnum == 0) return;
    if (header_.e_phnum > max_regions) fail_damaged("it has too many segments");
    file_.require({header_.e_phoff, std::uint64_t{header_.e_phnum} * header_.e_phentsize});
    segments_.resize(header_.e_phnum);
    for (int index = 0; GElf_Phdr& segment : segments_) {
      if (gelf_getphdr(elf_.get(), index++, &segment) == nullptr) fail_in_libelf();
      if (segment.p_type != PT_LOAD || segment.p_filesz == 0) continue;
      layout_.loaded.push_back({{segment.p_offset, segment.p_filesz}, segment.p_vaddr});
    }
    const auto last = std::ranges::max_element(
        layout_.loaded, {}, [](const Region& region) { return region.offset + region.size; });
    if (last != layout_.loaded.end()) file_.require(*last);
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_type == PT_INTERP && segment.p_filesz != 0) {
        image_.loader = file_.text(segment.p_offset);
      }
    }
    image_.platform = elf_platform(header_, image_.loader);
    read_properties();
  }

  void read_properties() {
    const auto found = std::ranges::find(segments_, PT_GNU_PROPERTY, &GElf_Phdr::p_type);
    if (found == segments_.end() || header_.e_machine != EM_X86_64) return;
    constexpr std::uint64_t note_header_bytes = 16;
    const std::uint64_t end = found->p_offset + std::min<std::uint64_t>(found->p_filesz, 4096);
    const std::uint64_t align = header_.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    for (std::uint64_t at = found->p_offset + note_header_bytes; at + 12 <= end;) {
      if (file_.number<std::uint32_t>(at) == GNU_PROPERTY_X86_ISA_1_NEEDED) {
        const unsigned levels = file_.number<std::uint32_t>(at + 8) & 0xfU;
        layout_.declared_level = static_cast<unsigned>(std::bit_width(levels));
      }
      at += 8 + (file_.number<std::uint32_t>(at + 4) + align - 1) / align * align;
    }
  }

  void read_dynamic() {
    const auto found = std::ranges::find(segments_, PT_DYNAMIC, &GElf_Phdr::p_type);
    if (found == segments_.end() || found->p_filesz == 0) return;
    Elf_Data* const data = table({found->p_offset, found->p_filesz}, ELF_T_DYN);
    std::vector<std::uint64_t> needed;
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag == DT_NEEDED) needed.push_back(entry.d_un.d_val);
      tags_[entry.d_tag] = entry.d_un.d_val;
    }
    if (needed.size() > max_libraries) fail_damaged("it names too many libraries");
    for (const std::uint64_t name : needed) image_.libraries.push_back({name_at(name)});
    for (const int path : {DT_RPATH, DT_RUNPATH}) {
      if (tag(path) != 0 && contains(':' + name_at(tag(path)), ":/")) image_.has_own_folders = true;
    }
    if (tag(DT_VERNEED) != 0) read_symbol_versions();
  }

  void read_symbol_versions() {
    constexpr std::uint64_t most_bytes = std::uint64_t{64} << 10U;
    Elf_Data* const data = table({offset_of(tag(DT_VERNEED)), most_bytes}, ELF_T_VNEED);
    std::size_t steps = 0;
    const auto place = [&](std::uint64_t offset) {
      if (offset >= most_bytes || ++steps > most_bytes / 16) fail_damaged("its versions never end");
      return static_cast<int>(offset);
    };
    GElf_Verneed need;
    for (std::uint64_t at = 0;; at += need.vn_next) {
      if (gelf_getverneed(data, place(at), &need) == nullptr) fail_in_libelf();
      const auto library =
          std::ranges::find(image_.libraries, name_at(need.vn_file), &LinkedLibrary::name);
      GElf_Vernaux version;
      for (std::uint64_t in = at + need.vn_aux; library != image_.libraries.end();
           in += version.vna_next) {
        if (gelf_getvernaux(data, place(in), &version) == nullptr) fail_in_libelf();
        // The loader only warns of a weak version that is missing.
        if ((version.vna_flags & VER_FLG_WEAK) == 0) {
          note_symbol_version(name_at(version.vna_name), *library);
        }
        if (version.vna_next == 0) break;
      }
      if (need.vn_next == 0) break;
    }
  }

  Role role() const {
    if (header_.e_type == ET_EXEC) return Role::program;
    if (header_.e_type != ET_DYN) return Role::other;
    const bool starts =
        (tag(DT_FLAGS_1) & DF_1_PIE) != 0 || (!image_.loader.empty() && !tags_.contains(DT_SONAME));
    return starts ? Role::program : Role::library;
  }

  /// False when the file has none, or they cannot be believed. The loader does not need them.
  bool read_sections() {
    if (header_.e_shnum == 0 || header_.e_shnum > max_sections) return false;
    if (!file_.holds({header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize})) {
      reading_.flaws.push_back(
          {Flaw::Kind::tail_missing, "has lost its end, though no part that the system loads"});
      return false;
    }
    GElf_Shdr names;
    if (gelf_getshdr(elf_getscn(elf_.get(), header_.e_shstrndx), &names) == nullptr) return false;
    GElf_Shdr section;
    for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf_.get(), each)) != nullptr;) {
      if (gelf_getshdr(each, &section) == nullptr) return false;
      const std::uint64_t name = names.sh_offset + section.sh_name;
      if ((section.sh_flags & SHF_ALLOC) != 0 && section.sh_type != SHT_NOBITS &&
          file_.holds({name, 1}) && file_.holds({section.sh_offset, section.sh_size})) {
        take_section(section, file_.text(name, 32));
      }
    }
    return !layout_.code.empty();
  }

  void take_section(const GElf_Shdr& section, std::string_view name) {
    const Region region{{section.sh_offset, section.sh_size}, section.sh_addr};
    const bool is_x86 = header_.e_machine == EM_386 || header_.e_machine == EM_X86_64;
    if ((section.sh_flags & SHF_EXECINSTR) != 0) {
      layout_.code.push_back(region);
    } else if (name == ".nv_fatbin") {
      layout_.cuda.push_back(region);
    } else if (name == ".hip_fatbin") {
      layout_.amd.push_back(region);
    } else if (name == ".rodata" || name == ".data") {
      layout_.constants.push_back(region);
    } else if (name == ".eh_frame" && is_x86 && layout_.functions.empty()) {
      read_functions(region);
    } else if (section.sh_type == SHT_INIT_ARRAY && is_x86) {
      read_constructors(region);
    } else if (section.sh_type == SHT_DYNSYM && is_x86 && image_.role == Role::library) {
      if (!std::exchange(has_read_exports_, true)) read_exports(region);
    }
  }

  void take_segments_as_sections() {
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD) continue;
      const Region region{{segment.p_offset, segment.p_filesz}, segment.p_vaddr};
      if ((segment.p_flags & PF_X) != 0) layout_.code.push_back(region);
      layout_.constants.push_back(region);
    }
  }

  /// Compilers for x86 give each function's start as a 32-bit distance, followed by its size.
  void read_functions(const Region& frames) {
    for (std::uint64_t at = 0;
         at + 16 <= frames.size && layout_.functions.size() < max_functions;) {
      const std::uint64_t record = frames.offset + at;
      const auto length = file_.number<std::uint32_t>(record);
      if (length == 0) break;
      if (file_.number<std::uint32_t>(record + 4) != 0) {
        const std::uint64_t start =
            frames.address + at + 8 + file_.number<std::int32_t>(record + 8);
        layout_.functions.push_back({start, start + file_.number<std::uint32_t>(record + 12)});
      }
      at += std::uint64_t{4} + length;
    }
  }

  void read_constructors(const Region& list) {
    constexpr std::size_t most = 4;
    const std::size_t width = header_.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    for (std::uint64_t at = 0; at + width <= list.size && layout_.constructors.size() < most;
         at += width) {
      layout_.constructors.push_back(file_.little_endian(list.offset + at, width));
    }
  }

  void read_exports(const Region& symbols) {
    if (tag(DT_STRTAB) == 0) return;
    Elf_Data* const data = table(symbols, ELF_T_SYM);
    GElf_Sym symbol;
    for (int index = 0; index < int{max_symbols} && gelf_getsym(data, index, &symbol); ++index) {
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF) {
        layout_.exports.emplace(name_at(symbol.st_name), symbol.st_value);
      }
    }
  }

  void read_imports() {
    read_slots(tag(DT_JMPREL), tag(DT_PLTRELSZ));
    // With -fno-plt they are among the other relocations, after the many relative ones.
    const std::uint64_t relative = std::min(tag(DT_RELACOUNT) * tag(DT_RELAENT), tag(DT_RELASZ));
    if (tag(DT_RELA) != 0) read_slots(tag(DT_RELA) + relative, tag(DT_RELASZ) - relative);
  }

  void read_slots(std::uint64_t address, std::uint64_t size) {
    if (address == 0 || size == 0 || tag(DT_SYMTAB) == 0) return;
    Elf_Data* const slots = table({offset_of(address), size}, ELF_T_RELA);
    GElf_Rela slot;
    for (int index = 0; index < int{max_symbols} && gelf_getrela(slots, index, &slot); ++index) {
      const auto type = GELF_R_TYPE(slot.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      const std::uint64_t symbol = tag(DT_SYMTAB) + GELF_R_SYM(slot.r_info) * tag(DT_SYMENT);
      layout_.imports[slot.r_offset] = name_at(file_.number<std::uint32_t>(offset_of(symbol)));
    }
  }

  FileBytes& file_;
  Reading& reading_;
  Image& image_;
  Layout& layout_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> segments_;
  std::map<std::int64_t, std::uint64_t> tags_;
  bool has_read_exports_ = false;
};

}  // namespace

void read_elf(FileBytes& file, Reading& reading) { ElfReader(file, reading).read(); }

}  // namespace hostfit::binaries
