#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "decide/question.hpp"
#include "fleet/sweep.hpp"

// Streaming the fleet past a question, on any number of threads.
namespace hostfit::server {

/// A host of the fleet, with all else that the store knows of it.
struct Member {
  HostId id;
  const Host& host;
  Circumstances circumstances;
  std::string_view account;  ///< Empty without `Sweep::in_detail`, as are the next two.
  std::string_view network;
  bool synthetic = false;
};

/// `worker` is below `worker_count`, and no two threads have the same one at once.
using HostVisitor = std::function<void(std::size_t worker, const Member& member)>;

std::size_t worker_count(const Sweep& sweep);

/// Visits each host of the fleet or of its sample once, in no set order.
Extent walk_fleet(const Store& store, const Sweep& sweep, const HostVisitor& visit);

/// Gives each thread a copy of `tally` to `add` hosts to, and `merge`s the copies into it.
template <class Tally>
Extent tally_fleet(const Store& store, const Sweep& sweep, Tally& tally) {
  std::vector<Tally> others(worker_count(sweep) - 1, tally);
  const Extent extent = walk_fleet(store, sweep, [&](std::size_t worker, const Member& member) {
    (worker == 0 ? tally : others[worker - 1]).add(member);
  });
  for (const Tally& other : others) tally.merge(other);
  return extent;
}

}  // namespace hostfit::server
