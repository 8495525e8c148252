#pragma once

#include <cstddef>
#include <stop_token>
#include <vector>

#include "decide/experience.hpp"
#include "store/store.hpp"

// The speeds that hosts with one kind of device have measured, for the next such host.
namespace hostfit::server {

/// With three, the median lies between what two of them measured, whatever the third claims.
inline constexpr std::size_t least_accounts_for_speed = 3;

/// For each of the project's versions and each kind of device, the median over accounts. Where the
/// accounts span as many networks, each network has one vote. Incomplete once `stop` is requested.
std::vector<LearnedSpeed> learn_speeds(const Store& store, const Project& project,
                                       const std::stop_token& stop = {});

}  // namespace hostfit::server
