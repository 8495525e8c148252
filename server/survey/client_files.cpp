#include "survey/client_files.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <system_error>
#include <utility>

#include "hostfit/common/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

/// Of all that is taken from one client. A build with debugging information is the largest.
constexpr std::size_t max_client_bytes = std::size_t{512} << 20U;

class ClientCollector {
 public:
  explicit ClientCollector(std::string origin) : files_{.origin = std::move(origin)} {}

  /// `read` is called only for a file that is wanted, with the most bytes that it may give.
  void offer(const fs::path& path, const std::function<std::string(std::size_t)>& read) {
    const std::string name = path.filename().string();
    std::string* bytes = nullptr;
    if (name == "hostfit" || name == "hostfit.exe") {
      bytes = &files_.program;
    } else if (name == "hostfit-probe" || name == "hostfit-probe.exe") {
      bytes = &files_.probe;
    } else if (name == "LICENSE.txt" || path.parent_path().filename() == "licenses") {
      bytes = &licenses_[name];
    } else {
      return;
    }
    if (!bytes->empty() && name.starts_with("hostfit")) fail("holds more than one client");
    *bytes = read(max_client_bytes - taken_);
    taken_ += bytes->size();
  }

  [[noreturn]] void fail(std::string message) const {
    throw InputError({files_.origin, 0, std::move(message)});
  }

  ClientFiles take() && {
    if (files_.program.empty() || files_.probe.empty()) {
      fail(fmt::format(
          "holds no {}; name a client's archive, as `scripts/build-portable` makes it, or the "
          "Windows zip",
          files_.program.empty() ? "hostfit" : "hostfit-probe"));
    }
    for (const auto& [name, text] : licenses_) {
      files_.licenses += fmt::format("==== {} ====\n\n{}\n", name, text);
    }
    return std::move(files_);
  }

 private:
  ClientFiles files_;
  std::map<std::string, std::string> licenses_;
  std::size_t taken_ = 0;
};

}  // namespace

ClientFiles read_client_archive(const fs::path& archive) {
  ClientCollector collector(archive.string());
  const std::unique_ptr<struct archive, int (*)(struct archive*)> reader(archive_read_new(),
                                                                         archive_read_free);
  const auto require = [&](bool is_fine) {
    if (is_fine) return;
    const char* const cause = archive_error_string(reader.get());
    collector.fail(fmt::format("cannot be read as a whole .tar.gz or .zip file ({})",
                               cause != nullptr ? cause : "it is damaged"));
  };
  if (!fs::exists(archive)) collector.fail("does not exist");
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  constexpr std::size_t block_bytes = std::size_t{64} << 10U;
  require(archive_read_open_filename(reader.get(), archive.c_str(), block_bytes) == ARCHIVE_OK);

  const auto read_entry = [&](std::size_t most_bytes) {
    std::string bytes;
    std::array<char, block_bytes> block{};
    for (la_ssize_t count = 0;
         (count = archive_read_data(reader.get(), block.data(), block.size())) != 0;) {
      require(count > 0);
      bytes.append(block.data(), static_cast<std::size_t>(count));
      if (bytes.size() > most_bytes) collector.fail("holds files far larger than a client's");
    }
    return bytes;
  };
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    require(status >= ARCHIVE_WARN);
    const char* const path = archive_entry_pathname(entry);
    if (path != nullptr && archive_entry_filetype(entry) == AE_IFREG) {
      collector.offer(path, read_entry);
    }
  }
  return std::move(collector).take();
}

ClientFiles read_client_folder(const fs::path& folder) {
  ClientCollector collector(folder.string());
  for (const fs::path& each : {folder, folder / "licenses"}) {
    if (!fs::is_directory(each)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(each)) {
      std::error_code unreadable;
      if (!entry.is_regular_file(unreadable)) continue;
      collector.offer(entry.path(),
                      [&](std::size_t most) { return read_file(entry.path(), most); });
    }
  }
  return std::move(collector).take();
}

}  // namespace hostfit::server
