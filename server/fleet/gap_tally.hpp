#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fleet/counters.hpp"
#include "fleet/coverage.hpp"

namespace hostfit::server {

/// The label of a host in `Gap::platforms`.
std::string_view gap_platform_of(const Host& host);

/// Groups the processors that get no work.
class GapTally {
 public:
  /// `is_idle`: none of the host's other processors gets any either.
  void add(HostId id, const Host& host, std::string_view resource, GapKind kind, bool is_idle);
  void merge(const GapTally& other);

  [[nodiscard]] std::vector<Gap> largest(const Store& store, const Scale& scale) const;

 private:
  struct Group {
    Sum sum;
    std::uint64_t idle_hosts = 0;
    Histogram platforms;
    Histogram models;
    FirstHosts samples;
  };

  std::map<std::pair<std::string, GapKind>, Group> groups_;
};

}  // namespace hostfit::server
