#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "support/descriptor.hpp"

namespace hostfit::server {

/// Tells which folders of apps, version numbers and builds were moved into place, and so arrived
/// whole. Where the system does not say, as on a network share, none did.
class Arrivals {
 public:
  explicit Arrivals(std::filesystem::path apps);

  /// Those that have arrived since the last call.
  std::vector<std::filesystem::path> take();

 private:
  void watch(const std::filesystem::path& folder, int levels,
             std::vector<std::filesystem::path>& moved);

  std::filesystem::path apps_;
  Descriptor events_;
  std::map<int, std::filesystem::path> watched_;
};

}  // namespace hostfit::server
