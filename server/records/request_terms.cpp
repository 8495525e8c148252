#include "records/request_terms.hpp"

#include <cmath>

namespace hostfit::server {
namespace {

/// Keeps six bits, so that the stored terms of a host do not change at its every call.
Bytes rounded_down(Bytes room) {
  if (!(room > Bytes{})) return {};
  const int shift = std::ilogb(room.value) - 5;
  return Bytes{std::scalbn(std::floor(std::scalbn(room.value, -shift)), shift)};
}

}  // namespace

std::optional<Bytes> disk_room(const Host& host, const DiskBudget& budget) {
  std::optional<Bytes> room;
  const auto limit_to = [&](Bytes limit) {
    if (std::isfinite(limit.value) && (!room || limit < *room)) room = limit;
  };
  const Bytes used = budget.used.value_or(Bytes{});
  // Without the size of the disk, 0 is more likely a figure that was never measured.
  if (host.disk_free > Bytes{} || (host.disk_free && host.disk_total > Bytes{}))
    limit_to(*host.disk_free - budget.min_free_gb.value_or(0) * gibibyte);
  if (budget.max_used_gb > 0) limit_to(*budget.max_used_gb * gibibyte - used);
  if (budget.max_used_pct > 0 && host.disk_total > Bytes{}) {
    limit_to(*budget.max_used_pct / 100 * *host.disk_total - used);
  }
  return room ? std::optional(rounded_down(*room)) : std::nullopt;
}

ClientTerms terms_of(const SchedulerRequest& request) {
  return {.isolates_driver = false, .disk_room = disk_room(request.host, request.disk)};
}

}  // namespace hostfit::server
