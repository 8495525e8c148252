#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "hostfit/common/errors.hpp"
#include "support/open_file.hpp"

namespace hostfit {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error) {
  throw InputError({path.string(), 0, "cannot write: " + std::generic_category().message(error)});
}

bool write_and_close(File file, std::string_view bytes) {
  return file && (bytes.empty() || std::fwrite(&bytes[0], bytes.size(), 1, file.get()) == 1) &&
         std::fclose(file.release()) == 0;
}

}  // namespace

File open_for_reading(const std::filesystem::path& path) {
  if (path == "-") return {stdin, [](std::FILE*) { return 0; }};
  return {std::fopen(path.c_str(), "rbe"), std::fclose};
}

void write_file(const std::filesystem::path& path, std::string_view bytes,
                std::filesystem::perms permissions) {
  // A device or a pipe is written to, and never replaced. So is /dev/stdout, wherever it leads.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored) || path == "/dev/stdout") {
    if (write_and_close({std::fopen(path.c_str(), "wbe"), std::fclose}, bytes)) return;
    fail_to_write(path, errno);
  }
  std::string draft = path.string() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to_write(path, errno);
  File file(fdopen(descriptor, "wb"), std::fclose);
  const bool written = fchmod(descriptor, static_cast<mode_t>(permissions)) == 0 &&
                       write_and_close(std::move(file), bytes) &&
                       std::rename(draft.c_str(), path.c_str()) == 0;
  if (written) return;
  const int error = errno;
  std::remove(draft.c_str());
  fail_to_write(path, error);
}

}  // namespace hostfit
