#include "store/import/input_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "hostfit/common/errors.hpp"

namespace hostfit::server {
namespace {

constexpr unsigned piece_bytes = 64 * 1024;

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(const std::string& path)
    : file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError({path, 0, "cannot open: " + last_system_error()});
}

bool InputFile::read_more(std::string& text) {
  if (!fault_.empty()) return false;
  const std::size_t before = text.size();
  text.resize(before + piece_bytes);
  const int count = gzread(file_.get(), &text[before], piece_bytes);
  text.resize(before + std::max(count, 0));

  int status = Z_OK;
  if (count <= 0) gzerror(file_.get(), &status);
  if (status == Z_ERRNO) {
    fault_ = "cannot read: " + last_system_error();
  } else if (status == Z_BUF_ERROR) {
    fault_ = "is cut short: the gzip data ends too soon";
  } else if (status != Z_OK) {
    fault_ = "is damaged: the gzip data is corrupt";
  } else {
    try {
      decoder_.decode(text, before);
    } catch (const InputError& error) {
      text.resize(before);
      fault_ = error.what();
    }
  }
  return count > 0 && fault_.empty();
}

std::uintmax_t InputFile::position() const { return std::max<z_off_t>(gzoffset(file_.get()), 0); }

}  // namespace hostfit::server
