#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/sweep.hpp"

// What a change of rules costs each platform and resource, in hosts and in speed.
namespace hostfit::server {

/// The counts of hosts mean what those of a `Diff` do.
struct PartLoss {
  std::string name;  ///< A host's own text; empty for the whole fleet.
  std::uint64_t hosts = 0;
  std::uint64_t lost = 0;
  std::uint64_t unknown = 0;
  std::uint64_t concerned = 0;
  Flops speed;       ///< Of one job of each app on each processor, before the change.
  Flops lost_speed;  ///< What any of those jobs loses of it. No gain elsewhere makes up for that.
};

struct Losses {
  PartLoss whole;
  std::vector<PartLoss> platforms;  ///< Each host counts for its primary one.
  std::vector<PartLoss> resources;
};

Losses measure_losses(const Store& store, const Project& before, const Project& after,
                      const Sweep& sweep = {});

}  // namespace hostfit::server
