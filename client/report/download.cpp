#include "report/download.hpp"

#include <fmt/format.h>

#include "hostfit/common/errors.hpp"
#include "protocol/crypto.hpp"
#include "report/local_fault.hpp"
#include "report/notices.hpp"
#include "report/os.hpp"
#include "report/url.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "terminal/progress_bar.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

bool is_real_file(const fs::path& path) { return fs::is_regular_file(fs::symlink_status(path)); }

/// How many bytes of an earlier attempt can be built on. Writing to a link would change a file
/// elsewhere, so one is removed.
std::uint64_t salvage(const fs::path& draft) {
  if (is_real_file(draft) && fs::hard_link_count(draft) == 1) return fs::file_size(draft);
  fs::remove(draft);
  return 0;
}

void require_room(const fs::path& folder, const report::OfferedFile& file, std::uint64_t have) {
  const std::uint64_t available = free_bytes(folder);
  if (file.size <= have + available) return;
  throw LocalFault(fmt::format("{} takes {}, but {} has only {} free", in_quotes(file.name),
                               to_string(Bytes{static_cast<double>(file.size)}), folder.string(),
                               to_string(Bytes{static_cast<double>(available)})),
                   "Make room there, or name another folder with --download.");
}

/// Whether the completed draft is right. A wrong one is removed.
bool complete(const HttpSettings& settings, const std::string& url, const report::OfferedFile& file,
              const fs::path& draft) {
  cli::ProgressBar bar(file.name, terminal_columns().value_or(0));
  const auto show = [&](std::uint64_t have) {
    const Bytes done{static_cast<double>(have)};
    const Bytes whole{static_cast<double>(file.size)};
    bar.show(have < file.size ? done / whole : 1,
             fmt::format("{:>10} of {}", to_string(done), to_string(whole)));
  };
  try {
    fetch_rest(settings, url, draft, file.size, show);
  } catch (const ServiceError&) {
    if (fs::is_empty(draft)) fs::remove(draft);
    throw;
  }
  if (has_content_of(draft, file)) return true;
  fs::remove(draft);
  return false;
}

}  // namespace

bool is_plain_file_name(std::string_view name) {
  return report::is_portable_name(name) && system_allows_name(name);
}

bool has_content_of(const fs::path& path, const report::OfferedFile& file) {
  return is_real_file(path) && fs::file_size(path) == file.size &&
         equals_any_case(sha256_of_file(path), file.sha256);
}

bool download(const HttpSettings& settings, const std::string& project_url,
              const report::OfferedFile& file, const fs::path& folder) {
  if (!is_plain_file_name(file.name)) {
    throw ServiceError(fmt::format("the server named a file {}, which is not a plain file name",
                                   in_quotes(file.name)));
  }
  const std::string url = resolve_url(project_url, file.url);
  const fs::path target = folder / file.name;
  const bool runs = file.executable || file.main_program;
  const FolderLock lock(folder);
  if (has_content_of(target, file)) {
    if (runs) fs::permissions(target, fs::perms::owner_exec, fs::perm_options::add);
    return false;
  }

  const fs::path draft = folder / fmt::format(".{:.32}.part", sha256_hex(file.name + file.sha256));
  const std::uint64_t resumed = salvage(draft);
  require_room(folder, file, resumed);
  // After a resumed download the fault may lie in the old part, so that gets a fresh start.
  const bool right =
      complete(settings, url, file, draft) || (resumed > 0 && complete(settings, url, file, draft));
  if (!right) {
    throw ServiceError(
        fmt::format("{} does not match its SHA-256 checksum, and was thrown away", printable(url)));
  }
  fs::permissions(draft, runs ? world_executable : world_readable);
  move_over(draft, target);
  return true;
}

}  // namespace hostfit::client
