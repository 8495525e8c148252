#include "catalog/published.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "catalog/seal.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace hostfit::server {
namespace {

/// Of all that BOINC's client never updates. The launcher is left out, since it is not the admin's.
std::string checksum_of_kept_parts(const AppVersion& version) {
  std::vector<std::string> files;
  files.reserve(version.files.size());
  for (const AppFile& file : version.files) {
    files.push_back(fmt::format("{} {:d}{:d} {}/{}", file.facts->sha256, file.main_program,
                                file.copy_file, file.name, file.open_name));
  }
  std::ranges::sort(files);
  return sha256_hex(fmt::format("{:d}{:d}{:d}\n{}\n{}\n{}", version.dont_throttle,
                                version.needs_network, version.is_wrapper, version.api_version,
                                version.file_prefix, fmt::join(files, "\n")));
}

}  // namespace

// Only warnings depend on the file, so one that is absent, damaged or read-only stops nothing.
Published::Published(const std::filesystem::path& folder) : file_(folder / ".hostfit_published") {
  constexpr std::size_t max_bytes = std::size_t{64} << 20U;
  try {
    parse_json(read_file(file_, max_bytes), {}).get_to(checksums_);
  } catch (const std::exception&) {
    checksums_.clear();
  }
}

bool Published::has(const AppFile& file) const {
  const auto found = checksums_.find("file " + file.name);
  return found != checksums_.end() && found->second == file.facts->sha256;
}

std::vector<Diagnostic> Published::add(const Snapshot& snapshot) {
  std::vector<Diagnostic> warnings;
  bool has_news = false;
  const auto was_otherwise = [&](const std::string& key, const std::string& checksum) {
    const std::string former = std::exchange(checksums_[key], checksum);
    has_news = has_news || former != checksum;
    return !former.empty() && former != checksum;
  };
  for (const auto& [version, delivery] : snapshot.deliveries) {
    const std::string key = fmt::format("version {} {}", version->app, label_of(*version));
    if (was_otherwise(key, checksum_of_kept_parts(*version))) {
      warnings.push_back({version->folder.string(), 0, std::string(needs_new_number)});
    }
    for (const AppFile& file : version->files) {
      if (!was_otherwise("file " + file.name, file.facts->sha256)) continue;
      warnings.push_back({file.path.string(), 0,
                          "has new contents under its old name; BOINC clients that hold the old "
                          "file will go on using it, so give it a new name and version"});
    }
  }
  try {
    if (has_news) write_file(file_, to_json_indented(Json(checksums_)) + '\n');
  } catch (const InputError&) {
    return warnings;
  }
  return warnings;
}

}  // namespace hostfit::server
