#include "catalog/download.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>
#include <system_error>

namespace hostfit::server {

Download Download::of_bytes(std::string_view bytes) {
  auto memory = std::make_shared<const Descriptor>(memfd_create("hostfit", MFD_CLOEXEC));
  if (write(memory->get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot keep a file in memory");
  }
  return {.facts = std::make_shared<const FileFacts>(examine(*memory, "memory")), .held = memory};
}

std::shared_ptr<const Descriptor> Download::open() const {
  if (!held) {
    auto file = std::make_shared<const Descriptor>(open_descriptor(path));
    return FileStamp::of(*file) == facts->stamp ? file : nullptr;
  }
  // Deleting or renaming it changes `changed_ns`, and leaves its bytes alone.
  const FileStamp now = FileStamp::of(*held);
  return now.size == facts->stamp.size && now.modified_ns == facts->stamp.modified_ns ? held
                                                                                      : nullptr;
}

std::size_t most_held_downloads() {
  constexpr rlim_t share = 32;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur / share;
}

}  // namespace hostfit::server
