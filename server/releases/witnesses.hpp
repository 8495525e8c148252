#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>

#include "store/store.hpp"

// The hosts whose outcomes may sway what other hosts are sent.
namespace hostfit::server {

/// Hashes that tell one account from another, and one network from another.
struct Voter {
  std::size_t account = 0;
  std::size_t network = 0;
};

/// Visits each host that has an account and a history. In a store that holds nothing but synthetic
/// hosts, each of those stands for an account on a network of its own. In any other, their made-up
/// trials count for nothing. Returns early once `stop` is requested.
void scan_witnesses(const Store& store, const std::stop_token& stop,
                    const std::function<void(const ScannedHost&, Voter)>& visit);

}  // namespace hostfit::server
