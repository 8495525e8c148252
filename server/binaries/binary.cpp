#include "binaries/binary.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "binaries/layout.hpp"
#include "formats/xml/gate.hpp"
#include "hostfit/common/errors.hpp"
#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace hostfit::binaries {
namespace {

constexpr std::size_t head_bytes = 4096;

/// Drops what overlaps an earlier region, so that a damaged file is still read only once.
void keep_apart(std::vector<Region>& regions, const FileBytes& file) {
  std::ranges::sort(regions, {}, &Region::offset);
  std::uint64_t end = 0;
  std::vector<Region> kept;
  for (const Region& region : regions) {
    const bool wraps = region.address + region.size < region.address;
    if (region.size == 0 || region.offset < end || wraps || !file.holds(region)) continue;
    end = region.offset + region.size;
    kept.push_back(region);
  }
  regions = std::move(kept);
}

void read_contents(FileBytes& file, Reading& reading) {
  if (contains(file.up_to(0, head_bytes), "UPX!")) {
    throw Unreadable(Flaw::Kind::opaque, "is packed by UPX, which hides all but its machine");
  }
  Layout& layout = reading.layout;
  for (auto* regions : {&layout.code, &layout.constants, &layout.cuda, &layout.amd}) {
    keep_apart(*regions, file);
  }
  std::ranges::sort(layout.code, {}, &Region::address);
  std::ranges::sort(layout.functions);
  read_gpu_code(file, reading);
  if (layout.x86_bits != 0) read_instruction_sets(file, reading);
}

void add_image(FileBytes file, void (*read_headers)(FileBytes&, Reading&), Binary& binary) {
  Reading reading;
  try {
    read_headers(file, reading);
    read_contents(file, reading);
  } catch (const Unreadable& error) {
    reading.flaws.push_back(error.flaw());
    // Tables that are wrong in one place are not believed in the others.
    reading.image = {.platform = reading.image.platform, .role = reading.image.role};
  }
  if (!reading.image.platform.empty()) binary.images.push_back(std::move(reading.image));
  binary.flaws.insert(binary.flaws.end(), reading.flaws.begin(), reading.flaws.end());
}

std::vector<std::string> read_tasks(std::string_view text) {
  std::vector<std::string> tasks;
  try {
    const xml::Document document(text, "");
    for (const xml::Block& task : xml::children_of(document, xml::root_of(document))) {
      if (task.name != "task") continue;
      for (const xml::Block& part : xml::children_of(document, task)) {
        if (part.name == "application") tasks.push_back(xml::value_of(part.content));
      }
    }
  } catch (const InputError& error) {
    fail_damaged(error.diagnostic().message);
  }
  return tasks;
}

/// What a file is instead, when its start shows that no system loads it. Empty otherwise.
std::string_view why_no_program(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::array archives{"\037\213\010"sv,       "PK\3\4"sv,           "\3757zXZ\0"sv,
                                "7z\274\257\047\034"sv, "\050\265\057\375"sv, "!<arch>\n"sv};
  if (head.starts_with("version https://git-lfs.")) {
    return "is a pointer of Git LFS, and not the file that it stands for";
  }
  if (head.find_first_not_of('\0') == std::string_view::npos)
    return "starts with nothing but zeros";
  const bool is_archive = std::ranges::any_of(
      archives, [&](std::string_view start) { return head.starts_with(start); });
  return is_archive ? "is an archive or a compressed file, which hosts do not unpack" : "";
}

void read_any(FileBytes& file, Binary& binary) {
  const std::string head(file.up_to(0, head_bytes));
  if (head.empty()) {
    binary.format = Format::empty;
  } else if (head.starts_with("#!")) {
    binary.format = Format::script;
    binary.interpreter = head.substr(2, std::min<std::size_t>(head.find('\n'), 256) - 2);
  } else if (std::optional<GpuCode> kernels = read_kernel_file(file)) {
    binary.format = Format::gpu_code;
    binary.images.push_back({.gpu = std::move(*kernels)});
  } else if (head.starts_with("\177ELF")) {
    binary.format = Format::elf;
    add_image(file, read_elf, binary);
  } else if (is_pe(file)) {
    binary.format = Format::pe;
    add_image(file, read_pe, binary);
  } else if (const std::vector<Extent> images = mach_o_images(file); !images.empty()) {
    binary.format = Format::mach_o;
    for (const Extent& image : images) add_image(file.slice(image), read_mach_o, binary);
  } else if (trim(without_bom(head)).starts_with('<') && contains(head, "<job_desc>")) {
    binary.format = Format::wrapper_job;
    binary.tasks = read_tasks(file.up_to(0, FileBytes::window_bytes));
  } else if (const std::string_view why = why_no_program(head); !why.empty()) {
    // This matters only if it is started or linked. As data it is as good as any other file.
    binary.flaws.push_back({Flaw::Kind::cut_off, std::string(why)});
  }
}

}  // namespace

Binary read_binary(int descriptor) {
  Binary binary;
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return binary;
  FileBytes file(descriptor, {0, static_cast<std::uint64_t>(status.st_size)});
  try {
    read_any(file, binary);
  } catch (const Unreadable& error) {
    binary.flaws.push_back(error.flaw());
  }
  return binary;
}

Binary read_binary(const std::filesystem::path& file) {
  // Opening a pipe would otherwise wait for a writer.
  const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!descriptor) {
    throw InputError(
        {file.string(), 0, "cannot read it: " + std::generic_category().message(errno)});
  }
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    throw InputError({file.string(), 0, "it is not a regular file"});
  }
  return read_binary(descriptor.get());
}

std::string kind_of(const Binary& binary) {
  constexpr std::array formats{
      "data file",           "empty file", "script", "job file of BOINC's wrapper",
      "file of GPU kernels", "ELF",        "PE",     "Mach-O"};
  constexpr std::array roles{"program", "library", "file"};
  const char* const format = formats[static_cast<std::size_t>(binary.format)];
  if (binary.format < Format::elf) return format;
  const Role role = binary.images.empty() ? Role::other : binary.images.front().role;
  return fmt::format("{}{} {}", binary.images.size() > 1 ? "fat " : "", format,
                     roles[static_cast<std::size_t>(role)]);
}

}  // namespace hostfit::binaries
