#include "decide/terms.hpp"

#include <algorithm>

#include "engine/internals.hpp"
#include "host_or_capture.hpp"
#include "model/platforms.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

DiskBudget budget_in(std::string_view request) {
  try {
    std::vector<Diagnostic> notes;
    return read_scheduler_request(request, "", &notes).disk;
  } catch (const InputError&) {
    return {};  // It is a request's host written out as JSON, which keeps no limits on the disk.
  }
}

}  // namespace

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

Description read_description(std::string_view text, std::string_view file,
                             std::string_view platforms) {
  Description description;
  description.host = read_host_or_capture(text, file, &description.notes);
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
