#include "catalog/open_file.hpp"

#include <sys/mman.h>

#include <system_error>

namespace hostfit::server {
namespace {

std::shared_ptr<const OpenFile> hold(Descriptor descriptor, const std::filesystem::path& path) {
  const FileFacts facts = examine(descriptor, path);
  return std::make_shared<const OpenFile>(
      OpenFile{std::move(descriptor), facts.stamp, facts.md5, facts.sha256, facts.api_version});
}

}  // namespace

std::shared_ptr<const OpenFile> OpenFile::open(const std::filesystem::path& path) {
  return hold(open_descriptor(path), path);
}

std::shared_ptr<const OpenFile> OpenFile::holding(std::string_view bytes) {
  Descriptor memory(memfd_create("hostfit", MFD_CLOEXEC));
  if (write(memory.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot keep a file in memory");
  }
  return hold(std::move(memory), "memory");
}

bool OpenFile::was_overwritten() const {
  const FileStamp now = FileStamp::of(descriptor);
  return now.size != stamp.size || now.modified_ns != stamp.modified_ns;
}

}  // namespace hostfit::server
