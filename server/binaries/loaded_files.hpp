#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "binaries/needs.hpp"

// Which of the shipped files a host would load.
namespace hostfit::binaries {

struct LoadedFile {
  const ShippedFile* file = nullptr;
  const Image* image = nullptr;  ///< Null for a script, and for a file that cannot be read.
  bool is_started = false;       ///< As a program of its own, rather than as a library.
  bool is_sure = false;          ///< Every run loads it.
  /// Its libraries that are not shipped.
  std::vector<const LinkedLibrary*> from_host;
};

/// The main program first, then all that it loads and starts, then the files that it only might.
/// Files for a virtual machine or container, and data, are left out.
std::vector<LoadedFile> loaded_files(std::span<const ShippedFile> files, std::size_t main,
                                     std::string_view platform, std::vector<Remark>& remarks);

}  // namespace hostfit::binaries
