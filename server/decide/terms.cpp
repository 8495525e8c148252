#include "decide/terms.hpp"

#include <algorithm>
#include <cmath>

#include "engine/internals.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/platforms.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// Keeps six bits, so that the stored terms of a host do not change at its every call.
Bytes rounded_down(Bytes room) {
  if (!(room > Bytes{})) return {};
  const int shift = std::ilogb(room.value) - 5;
  return Bytes{std::scalbn(std::floor(std::scalbn(room.value, -shift)), shift)};
}

DiskBudget budget_in(std::string_view request) {
  try {
    std::vector<Diagnostic> notes;
    return read_scheduler_request(request, "", &notes).disk;
  } catch (const InputError&) {
    return {};  // It is a request's host written out as JSON, which keeps no limits on the disk.
  }
}

}  // namespace

std::optional<Bytes> disk_room(const Host& host, const DiskBudget& budget) {
  std::optional<Bytes> room;
  const auto limit_to = [&](Bytes limit) {
    if (std::isfinite(limit.value) && (!room || limit < *room)) room = limit;
  };
  const Bytes used = budget.used.value_or(Bytes{});
  if (host.disk_free > Bytes{})
    limit_to(*host.disk_free - budget.min_free_gb.value_or(0) * gibibyte);
  if (budget.max_used_gb > 0) limit_to(*budget.max_used_gb * gibibyte - used);
  if (budget.max_used_pct > 0 && host.disk_total > Bytes{}) {
    limit_to(*budget.max_used_pct / 100 * *host.disk_total - used);
  }
  return room ? std::optional(rounded_down(*room)) : std::nullopt;
}

bool could_isolate_driver(const Host& host) {
  return !traits_of(host.source).is_boinc_client && os_named(host.os_name) != Os::windows;
}

bool has_hidden_driver(const Host& host) {
  const auto any_in = [](const std::vector<OpenclDevice>& drivers) {
    return std::ranges::any_of(drivers, &OpenclDevice::hidden);
  };
  return any_in(host.opencl_cpu_prop) || std::ranges::any_of(host.gpus, any_in, &Gpu::opencl);
}

bool draws_at_random(const Project& project) {
  const auto draws = [](const AppVersion& version) {
    return version.rules && hostfit::draws_at_random(*version.rules);
  };
  return std::ranges::any_of(
      project.apps, [&](const App& app) { return std::ranges::any_of(app.versions, draws); });
}

ClientTerms terms_of(const SchedulerRequest& request) {
  return {.isolates_driver = false, .disk_room = disk_room(request.host, request.disk)};
}

Description read_description(std::string_view text, std::string_view file,
                             std::string_view platforms) {
  Description description;
  description.host = read_host(text, file, &description.notes);
  if (description.host.source == Source::scheduler_request) {
    description.terms = terms_of({.host = description.host, .disk = budget_in(text)});
  }
  std::vector<std::string> named;
  for (const std::string_view name : split(platforms, ',')) {
    if (!trim(name).empty()) named.emplace_back(trim(name));
  }
  if (!named.empty()) description.host.platforms = std::move(named);
  return description;
}

}  // namespace hostfit::server
