#include "support/files.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "hostfit/common/errors.hpp"
#include "support/open_file.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

[[noreturn]] void fail(const std::filesystem::path& path, std::string_view action, int error) {
  const std::string cause = std::generic_category().message(error);
  throw InputError({path.string(), 0, fmt::format("cannot {}: {}", action, cause)});
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file = open_for_reading(path);
  if (!file) fail(path, "open", errno);
  std::string bytes;
  std::array<char, std::size_t{64} * 1024> chunk;
  while (std::feof(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail(path, "read", errno);
    if (bytes.size() > max_bytes) {
      const Bytes limit{static_cast<double>(max_bytes)};
      throw InputError({path.string(), 0, "is larger than the limit of " + to_string(limit)});
    }
  }
  return bytes;
}

}  // namespace hostfit
