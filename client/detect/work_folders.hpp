#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "detect/cause.hpp"
#include "process/child.hpp"

// The folders in which drivers compile kernels, and from which some load them.
namespace hostfit::client {

/// What keeps a program from being written to that folder and run there. One that does not exist is
/// judged by where it would be made. Each system's folder defines this and the next two.
std::optional<CauseKind> fault_of_folder(const std::filesystem::path& folder);

/// A cause for each such folder that has a fault, with no driver named yet.
std::vector<Cause> faulty_work_folders();

/// A folder without a fault that could take their place; empty when there is none.
std::filesystem::path spare_work_folder();

/// A new folder in `parent` that only the user can enter, for as long as the object lives.
class PassingFolder {
 public:
  explicit PassingFolder(const std::filesystem::path& parent);
  PassingFolder(const PassingFolder&) = delete;
  PassingFolder& operator=(const PassingFolder&) = delete;
  ~PassingFolder();

  /// Empty when it could not be made.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Makes the child of `spec` compile afresh, since a kernel from a driver's cache would hide a
/// broken compiler. The object must live until that child has been run.
class EmptyKernelCaches {
 public:
  explicit EmptyKernelCaches(ChildSpec& spec);

 private:
  PassingFolder pocl_;
};

/// Where PoCL keeps kernels, and the variable that moves it, for a child with these changes to our
/// environment.
struct KernelCache {
  std::filesystem::path folder;
  std::string variable;
};
KernelCache pocl_cache(const decltype(ChildSpec::environment)& changes = {});

}  // namespace hostfit::client
