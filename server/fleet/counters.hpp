#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/sweep.hpp"
#include "records/records.hpp"

// Running totals. Each comes out the same in whatever order hosts are added and parts are merged.
namespace hostfit::server {

struct Sum {
  std::uint64_t hosts = 0;
  std::uint64_t megaflops = 0;  ///< Whole numbers, since a sum of reals depends on its order.

  void add(Flops speed) {
    ++hosts;
    megaflops += static_cast<std::uint64_t>(speed.value / 1e6);
  }
  void merge(const Sum& other) {
    hosts += other.hosts;
    megaflops += other.megaflops;
  }
};

/// Turns what was counted in a sample into figures for the whole fleet.
class Scale {
 public:
  explicit Scale(const Extent& extent);

  std::uint64_t operator()(std::uint64_t count) const;
  Amount operator()(const Sum& sum) const;

 private:
  double factor_ = 1;
};

/// Hosts by label. A host counts once for a label, if all its labels are added in a row.
class Histogram {
 public:
  void add(HostId host, std::string_view label);
  void merge(const Histogram& other);

  /// The commonest `limit` labels, and then "other" for the hosts with any of the rest.
  [[nodiscard]] std::vector<Count> largest(std::size_t limit, const Scale& scale) const;

 private:
  std::map<std::string, std::uint64_t, std::less<>> bars_;
  /// The hosts by their first two labels, by their first three, and so on.
  std::map<std::vector<std::string>, std::uint64_t> overlaps_;
  HostId latest_ = 0;
  std::vector<std::string> labels_of_latest_;
};

/// The few lowest ids of a group.
class FirstHosts {
 public:
  void add(HostId host);
  void merge(const FirstHosts& other);

  /// Leaves out any that was deleted meanwhile.
  [[nodiscard]] std::vector<SampleHost> describe(const Store& store,
                                                 std::string_view resource) const;

 private:
  std::vector<HostId> ids_;
};

}  // namespace hostfit::server
