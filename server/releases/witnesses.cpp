#include "releases/witnesses.hpp"

#include <string_view>

namespace hostfit::server {

void scan_witnesses(const Store& store, const std::stop_token& stop,
                    const std::function<void(const ScannedHost&, Voter)>& visit) {
  constexpr HostId ids_per_step = 4096;
  const FleetState fleet = store.state();
  const bool is_made_up = fleet.synthetic_hosts == fleet.hosts;
  if (!is_made_up && fleet.imported_hosts == fleet.hosts) return;
  const auto hear = [&](const ScannedHost& host) {
    if (host.trials.empty()) return;
    const std::hash<std::string_view> hash;
    const auto id = static_cast<std::size_t>(host.id);
    if (!host.account.empty()) {
      visit(host, {hash(host.account), hash(host.network)});
    } else if (is_made_up) {
      visit(host, {id, id});
    }
  };
  for (HostId first = 1; first <= fleet.last_id && !stop.stop_requested(); first += ids_per_step) {
    store.scan_hosts(first, first + ids_per_step - 1, hear, {.in_detail = true});
  }
}

}  // namespace hostfit::server
