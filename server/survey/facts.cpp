#include "survey/facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "hardware/believed.hpp"
#include "model/resources.hpp"
#include "protocol/crypto.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// `visit` gets the resource and the device.
void for_each_driver(auto& host, const auto& visit) {
  for (auto& device : host.opencl_cpu_prop) visit(cpu_resource, device);
  for (auto& gpu : host.gpus) {
    for (auto& device : gpu.opencl) visit(resource_name(gpu), device);
  }
}

bool is_same_device(const OpenclDevice& a, const OpenclDevice& b) {
  const auto identity = [](const OpenclDevice& device) {
    return std::tie(device.icd, device.platform_name, device.device_index, device.name,
                    device.driver_version);
  };
  return identity(a) == identity(b);
}

void copy_proof(const OpenclDevice& from, OpenclDevice& to) {
  to.verified = from.verified;
  to.failed_step = from.failed_step;
  to.error = from.error;
  to.measured_flops = from.measured_flops;
  to.measured_double_flops = from.measured_double_flops;
  to.measured_bandwidth = from.measured_bandwidth;
  // Other jobs ran beside the survey.
  to.measured_is_lower_bound = from.verified == true;
}

bool has_failed_driver(const Gpu& card) {
  return std::ranges::count(card.opencl, false, &OpenclDevice::verified) > 0;
}

bool is_from_same_driver(const OpenclDevice& a, const OpenclDevice& b) {
  return trim(a.driver_version) == trim(b.driver_version);
}

/// Whether the card is of the model that the client describes.
bool is_described_model(const Gpu& card, const Gpu& described) {
  const auto is_named = [&](std::string_view name) {
    return equals_any_case(trim(name), trim(described.name)) ||
           (!described.opencl.empty() && trim(name) == trim(described.opencl.front().name));
  };
  return is_named(card.name) || std::ranges::any_of(card.opencl, is_named, &OpenclDevice::name);
}

/// A job can use only the interfaces that BOINC's client found, whatever the survey did.
void fit_to_client(Gpu& card, const Gpu& described) {
  if (is_described_model(card, described)) {
    card.name = described.name;
    card.cal = described.cal;
    card.metal = described.metal;
    if (!card.cuda) card.cuda = described.cuda;
    if (card.opencl.empty()) card.opencl = described.opencl;
    card.available_memory =
        has_capped_memory(described) ? std::nullopt : described.available_memory;
  } else {
    // What was free while other jobs ran says nothing of later.
    card.available_memory.reset();
  }
  card.count = 1;
  if (described.have_opencl == false) card.opencl.clear();
  if (described.have_opencl) card.have_opencl = !card.opencl.empty();
  if (described.cuda && !card.cuda) card.cuda.emplace().usable = false;
  if (card.cuda && described.cuda && described.cuda->usable == false) card.cuda->usable = false;
}

/// The cards behind one entry of the request, or that entry itself if the survey disagrees with it.
std::vector<Gpu> cards_behind(const Gpu& described, const Host& facts) {
  std::vector<Gpu> cards;
  std::size_t numbers = 0;
  for (const Gpu& card : facts.gpus) {
    if (resource_name(card) != resource_name(described)) continue;
    cards.push_back(card);
    numbers += card.boinc_numbers.size();
  }
  const auto is_described = [&](const Gpu& card) { return is_described_model(card, described); };
  if (numbers < described.count || std::ranges::none_of(cards, is_described)) return {described};
  std::ranges::stable_partition(cards, is_described);
  for (Gpu& card : cards) fit_to_client(card, described);
  return cards;
}

bool are_unlike(const Gpu& a, const Gpu& b) {
  return a.name != b.name || believed_memory(a) != believed_memory(b) ||
         has_failed_driver(a) != has_failed_driver(b);
}

/// Clocks and sizes are left out, since some drivers give others at each start.
std::string line_for_driver(const OpenclDevice& device) {
  return fmt::format("{}|{}|{}|{}|{}", device.name, device.platform_version, device.device_version,
                     device.driver_version, device.available);
}

std::string digest_of_lines(const std::multiset<std::string>& lines) {
  constexpr std::size_t digits = 16;
  return sha256_hex(fmt::format("{}", fmt::join(lines, "\n"))).substr(0, digits);
}

}  // namespace

std::string setup_digest(const Host& host) {
  std::multiset<std::string> lines{host.cpu.model};
  if (!host.platforms.empty()) lines.insert(host.platforms.front());
  for (const Gpu& gpu : host.gpus) {
    const CudaFacts cuda = gpu.cuda.value_or(CudaFacts{});
    lines.insert(fmt::format("{}|{}|{}|{}|{}|{}", resource_name(gpu), gpu.name, gpu.count,
                             cuda.cuda_version.value_or(0), cuda.driver_number.value_or(0),
                             gpu.cal ? gpu.cal->version : ""));
    for (const OpenclDevice& device : gpu.opencl) lines.insert(line_for_driver(device));
  }
  return digest_of_lines(lines);
}

std::string cpu_drivers_digest(const Host& host) {
  std::multiset<std::string> lines;
  for (const OpenclDevice& device : host.opencl_cpu_prop) lines.insert(line_for_driver(device));
  return lines.empty() ? "" : digest_of_lines(lines);
}

Host with_survey_facts(Host host, const Host& facts) {
  host.surveyed = true;
  host.cpu.physical_cores = facts.cpu.physical_cores;
  host.drivers = facts.drivers;
  host.libraries = facts.libraries;
  host.findings = facts.findings;
  host.client.project_url = facts.client.project_url;

  std::erase_if(host.opencl_cpu_prop, [&](const OpenclDevice& listed) {
    return std::ranges::any_of(facts.opencl_cpu_prop, [&](const OpenclDevice& found) {
      return is_from_same_driver(listed, found) && driver_of(listed) == driver_of(found);
    });
  });
  host.opencl_cpu_prop.insert(host.opencl_cpu_prop.begin(), facts.opencl_cpu_prop.begin(),
                              facts.opencl_cpu_prop.end());

  std::set<std::string> seen;
  for (const Gpu& described : std::exchange(host.gpus, {})) {
    const bool is_first = seen.emplace(resource_name(described)).second;
    std::ranges::move(is_first ? cards_behind(described, facts) : std::vector{described},
                      std::back_inserter(host.gpus));
  }
  return host;
}

void add_report(Host& facts, Host report, std::string_view resource) {
  std::set<std::string, std::less<>> still_failing;
  for_each_driver(report, [&](std::string_view own, OpenclDevice& device) {
    if (own == resource && device.verified) return copy_proof(device, device);
    copy_proof({}, device);
    for_each_driver(std::as_const(facts), [&](std::string_view, const OpenclDevice& known) {
      if (is_same_device(known, device)) copy_proof(known, device);
    });
    if (device.verified == false) still_failing.emplace(own);
  });
  // A job finds no fault with a device that it does not test.
  for (HostFinding& finding : facts.findings) {
    const bool stands = std::ranges::any_of(
        finding.resources, [&](const std::string& each) { return still_failing.contains(each); });
    if (stands &&
        std::ranges::count(report.findings, finding.message, &HostFinding::message) == 0) {
      report.findings.push_back(std::move(finding));
    }
  }
  constexpr std::size_t most_findings = 16;
  if (report.findings.size() > most_findings) report.findings.resize(most_findings);
  facts = std::move(report);
}

bool forget_timeouts(Host& report) {
  bool any = false;
  for_each_driver(report, [&](std::string_view /*resource*/, OpenclDevice& device) {
    const auto driver = std::ranges::find(report.drivers, device.icd, &DriverReport::icd);
    if (device.verified != false || driver == report.drivers.end()) return;
    if (driver->status != DriverStatus::timeout) return;
    copy_proof({}, device);
    any = true;
  });
  if (any) report.findings.clear();
  return any;
}

std::size_t untested_devices(const Host& facts, std::string_view resource) {
  const auto is_untested = [](const OpenclDevice& device) { return !device.verified; };
  if (resource == cpu_resource) {
    return std::ranges::any_of(facts.opencl_cpu_prop, is_untested) ? 1 : 0;
  }
  return std::ranges::count_if(facts.gpus, [&](const Gpu& card) {
    return resource_name(card) == resource && !card.unused &&
           std::ranges::any_of(card.opencl, is_untested);
  });
}

bool awaits_unseen_change(const Host& facts) {
  const auto has_unlike_neighbour = [&](const Gpu& card) {
    return !card.unused && std::ranges::any_of(facts.gpus, [&](const Gpu& other) {
      return !other.unused && resource_name(other) == resource_name(card) &&
             are_unlike(card, other);
    });
  };
  return !std::ranges::all_of(facts.libraries, &LibraryReport::found) ||
         std::ranges::any_of(facts.gpus, has_unlike_neighbour);
}

bool has_excluded_card(const Host& facts, const Host& host) {
  return std::ranges::any_of(host.gpus, [&](const Gpu& described) {
    std::size_t used = 0;
    std::size_t all = 0;
    for (const Gpu& card : facts.gpus) {
      if (resource_name(card) != resource_name(described)) continue;
      if (!card.excluded_apps.empty()) return true;
      all += card.boinc_numbers.size();
      if (!card.unused) used += card.boinc_numbers.size();
    }
    return used < std::min<std::size_t>(all, described.count);
  });
}

bool is_worth_repeating(const Host& facts) {
  const auto is_set_aside = [](const Gpu& card) {
    return (card.unused && !card.boinc_numbers.empty()) || !card.excluded_apps.empty();
  };
  return !facts.findings.empty() || awaits_unseen_change(facts) ||
         std::ranges::any_of(facts.gpus, is_set_aside) ||
         std::ranges::any_of(facts.gpus, has_failed_driver) ||
         !std::ranges::all_of(facts.opencl_cpu_prop, is_usable);
}

}  // namespace hostfit::server
