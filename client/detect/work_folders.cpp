#include "detect/work_folders.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>

namespace hostfit::client {

namespace fs = std::filesystem;

PassingFolder::PassingFolder(const fs::path& parent) {
  if (parent.empty()) return;
  const fs::path folder = parent / fmt::format("hostfit-{:08x}", std::random_device()());
  std::error_code error;
  if (!fs::create_directory(folder, error)) return;
  fs::permissions(folder, fs::perms::owner_all, error);
  path_ = folder;
}

PassingFolder::~PassingFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

KernelCache pocl_cache(const decltype(ChildSpec::environment)& changes) {
  const auto folder_in = [&](const char* variable) -> fs::path {
    if (const auto changed = changes.find(variable); changed != changes.end()) {
      return changed->second.value_or("");
    }
    const char* const value = std::getenv(variable);
    return value != nullptr ? value : "";
  };
  if (const fs::path own = folder_in("POCL_CACHE_DIR"); !own.empty()) {
    return {own, "POCL_CACHE_DIR"};
  }
  fs::path caches = folder_in("XDG_CACHE_HOME");
  if (const fs::path home = folder_in("HOME"); caches.empty()) {
    caches = home.empty() ? "/tmp" : home / ".cache";
  }
  return {caches / "pocl" / "kcache", "XDG_CACHE_HOME"};
}

// With its cache turned off PoCL leaves files behind, so it gets an empty one inside the usual one,
// which shares that folder's faults.
EmptyKernelCaches::EmptyKernelCaches(ChildSpec& spec) : pocl_(pocl_cache(spec.environment).folder) {
  if (!pocl_.path().empty()) spec.environment["POCL_CACHE_DIR"] = pocl_.path().string();
  spec.environment["CUDA_CACHE_DISABLE"] = "1";
  spec.environment["MESA_SHADER_CACHE_DISABLE"] = "true";
  spec.environment["NEO_CACHE_PERSISTENT"] = "0";
}

}  // namespace hostfit::client
