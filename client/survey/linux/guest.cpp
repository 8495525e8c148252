#include "survey/guest.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "detect/work_folders.hpp"
#include "formats/survey_report.hpp"
#include "hostfit/common/errors.hpp"
#include "process/child.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// BOINC puts the project's folder and the job's first. An app's own libOpenCL or libstdc++ lies
/// there, and is not the machine's. BOINC's data folder stays, since volunteers put libraries
/// there.
void drop_project_from_library_path() {
  const char* const variable = std::getenv("LD_LIBRARY_PATH");
  const std::string path = variable != nullptr ? variable : "";
  std::vector<std::string_view> folders = split(path, ':');
  std::erase_if(folders, [](std::string_view folder) {
    return folder.empty() || folder == "." || folder.starts_with("../../projects/");
  });
  setenv("LD_LIBRARY_PATH", fmt::format("{}", fmt::join(folders, ":")).c_str(), 1);
}

/// A driver that cannot write its cache may fail, and would fail an app too. So a cache is moved
/// only when its usual place would have worked.
void move_caches_into_slot() {
  namespace fs = std::filesystem;
  const fs::path cache = fs::current_path() / "cache";
  setenv("CUDA_CACHE_PATH", cache.c_str(), 1);
  if (fault_of_folder(pocl_cache().folder)) return;
  std::error_code ignored;
  fs::create_directory(cache, ignored);
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);
}

/// The file that the dynamic loader takes for a library, or an empty text when it finds none. Asked
/// as `ldd` asks, the loader lists what it would load and runs nothing.
std::optional<std::string> file_of_library(const std::string& name) {
  const ChildResult result =
      run_child({.program = own_executable(),
                 .environment = {{"LD_PRELOAD", name}, {"LD_TRACE_LOADED_OBJECTS", "1"}},
                 .time_limit = Seconds(20)});
  if (result.ending != Ending::exited || !contains(result.out, "libc.so")) return std::nullopt;
  for (const std::string_view line : split(result.out, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 3 || words[0] != name || words[1] != "=>") continue;
    return trim(line).ends_with(')') ? std::string(words[2]) : "";
  }
  return "";
}

}  // namespace

std::string_view probe_in_slot() { return "hostfit-probe"; }

void settle_in_slot() {
  drop_project_from_library_path();
  move_caches_into_slot();
}

std::optional<bool> system_has_library(const std::string& name) {
  const bool is_version = name.starts_with(libstdcxx_prefix);
  const std::optional<std::string> file = file_of_library(is_version ? "libstdc++.so.6" : name);
  if (!file) return std::nullopt;
  if (file->empty() || !is_version) return !file->empty();
  try {
    constexpr std::size_t most_bytes = std::size_t{64} << 20U;
    return contains(read_file(*file, most_bytes), name + '\0');
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace hostfit::client
