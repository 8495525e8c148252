#include <algorithm>
#include <filesystem>

#include "store/import/import.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

ImportFile file_at(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  return {path.string(), error ? 0 : size};
}

/// Merely opening and closing one of its files would release SQLite's locks on it.
bool is_part_of(const std::string& database, const fs::path& file) {
  std::error_code ignored;
  const auto endings = {"", "-wal", "-shm"};
  return std::ranges::any_of(endings, [&](const char* ending) {
    return fs::equivalent(database + ending, file, ignored);
  });
}

void add_folder(const fs::path& folder, const std::string& database,
                std::vector<ImportFile>& files) {
  std::error_code error;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error) throw InputError({folder.string(), 0, "cannot list: " + error.message()});
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || name.ends_with("_sched_reply.xml") ||
        name.ends_with("_sched.log")) {
      continue;
    }
    if (entry.is_directory(error) && !entry.is_symlink(error)) {
      add_folder(entry.path(), database, files);
    } else if (entry.is_regular_file(error) && !is_part_of(database, entry.path())) {
      files.push_back(file_at(entry.path()));
    }
  }
}

}  // namespace

std::vector<ImportFile> list_import_files(std::span<const std::string> paths,
                                          const std::string& database) {
  std::vector<ImportFile> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path == "-") {
      files.push_back({path});
    } else if (fs::is_directory(path, error)) {
      add_folder(path, database, files);
    } else if (error) {
      throw InputError({path, 0, "cannot open: " + error.message()});
    } else if (!is_part_of(database, path)) {
      files.push_back(file_at(path));
    }
  }
  return files;
}

}  // namespace hostfit::server
