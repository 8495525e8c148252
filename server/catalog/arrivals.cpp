#include "catalog/arrivals.hpp"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "catalog/project.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

/// apps, apps/APP and apps/APP/VERSION.
constexpr int watched_levels = 3;

std::optional<std::pair<std::int64_t, std::uint32_t>> birth_of(const fs::path& folder) {
  struct statx status{};
  const bool known = statx(AT_FDCWD, folder.c_str(), 0, STATX_BTIME, &status) == 0 &&
                     (status.stx_mask & STATX_BTIME) != 0;
  if (!known) return std::nullopt;
  return {{status.stx_btime.tv_sec, status.stx_btime.tv_nsec}};
}

bool is_older(const fs::path& folder, const fs::path& parent) {
  const auto born = birth_of(folder);
  return born && born < birth_of(parent);
}

}  // namespace

Arrivals::Arrivals(fs::path apps)
    : apps_(std::move(apps)), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  // For `apps` itself.
  const int id = inotify_add_watch(events_.get(), apps_.parent_path().c_str(), IN_MOVED_TO);
  watched_[id] = apps_.parent_path();
  take();
}

void Arrivals::watch(const fs::path& folder, int levels, std::vector<fs::path>& moved) {
  const int id = inotify_add_watch(events_.get(), folder.c_str(), IN_MOVED_TO | IN_ONLYDIR);
  const bool is_new = id >= 0 && watched_.insert_or_assign(id, folder).second;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_directory(ignored)) continue;
    // It came before the watch did, and a folder that is older than its parent was made elsewhere.
    if (is_new && is_older(entry->path(), folder)) moved.push_back(entry->path());
    if (levels > 1) watch(entry->path(), levels - 1, moved);
  }
}

std::vector<fs::path> Arrivals::take() {
  std::vector<fs::path> moved;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + count;) {
      inotify_event event{};
      std::memcpy(&event, at, sizeof event);
      const auto parent = watched_.find(event.wd);
      if (parent != watched_.end() && (event.mask & IN_MOVED_TO) != 0) {
        moved.push_back(parent->second / (at + sizeof event));
      }
      if ((event.mask & IN_IGNORED) != 0) watched_.erase(event.wd);
      at += sizeof event + event.len;
    }
  }
  watch(apps_, watched_levels, moved);
  watch(apps_.parent_path() / survey_folder, watched_levels - 1, moved);
  return moved;
}

}  // namespace hostfit::server
