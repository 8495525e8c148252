#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/boinc_reader.hpp"
#include "formats/boinc_values.hpp"
#include "formats/host_json.hpp"
#include "hostfit/common/host_io.hpp"

namespace hostfit::boinc {
namespace {

template <class T>
T& add_within_limit(std::vector<T>& list, const xml::Element& element) {
  if (list.size() >= max_host_devices) {
    element.fail(fmt::format("there are more <{}> entries than the limit of {}", element.name(),
                             max_host_devices));
  }
  return list.emplace_back();
}

void read_all_tags(const xml::Element& element, auto& record) {
  for (const xml::Element child : element) read_tag(child, record);
}

void read_wsl(const xml::Element& element, std::vector<WslDistro>& distros) {
  for (const xml::Element entry : element) {
    if (entry.name() != "distro") continue;
    WslDistro& distro = add_within_limit(distros, entry);
    for (const xml::Element child : entry) {
      if (is_tag(child.name(), "wsl_gpu"))
        read_all_tags(child, add_within_limit(distro.gpus, child));
      read_tag(child, distro);
    }
  }
}

std::optional<PciAddress> read_pci_info(const xml::Element& element) {
  // Some clients write the bus as a signed byte.
  const auto part = [&](const char* tag, std::uint32_t mask) {
    const std::optional<xml::Element> child = element.child(tag);
    return child ? static_cast<std::uint32_t>(child->integer()) & mask : 0;
  };
  return unless_zero(
      PciAddress{part("domain_id", ~0U), part("bus_id", 0xFF), part("device_id", 0xFF)});
}

void read_gpus(const xml::Element& coprocs, SchedulerRequest& request) {
  std::vector<Gpu>& gpus = request.host.gpus;
  for (const xml::Element element : coprocs) {
    const auto* const known = std::ranges::find(gpu_elements, element.name());
    if (known == gpu_elements.end()) continue;
    Gpu& gpu = add_within_limit(gpus, element);
    gpu.vendor = static_cast<Vendor>(known - gpu_elements.begin());
    WorkRequest work;
    read_gpu(element, gpu, work);
    if (gpu.count == 0 || work.resource.empty()) {
      gpus.pop_back();
    } else if (work.seconds != 0 || work.instances != 0) {
      request.work.push_back(std::move(work));
    }
  }
}

}  // namespace

void read_cpu_platform(const xml::Element& element, OpenclDevice& device) {
  for (const xml::Element child : element) {
    if (is_tag(child.name(), "platform_vendor")) device.platform_vendor = child.text();
    if (is_tag(child.name(), "opencl_cpu_info")) read_all_tags(child, device);
  }
}

void read_gpu(const xml::Element& element, Gpu& gpu, WorkRequest& work) {
  gpu.count = 0;
  if (gpu.vendor != Vendor::other) gpu.have_opencl = false;
  if (gpu.vendor == Vendor::nvidia) gpu.cuda.emplace();
  if (gpu.vendor == Vendor::amd) gpu.cal.emplace();
  if (gpu.vendor == Vendor::apple) gpu.metal.emplace();
  for (const xml::Element child : element) {
    const std::string_view name = child.name();
    if (is_tag(name, "coproc_opencl")) {
      gpu.opencl.resize(1);
      read_all_tags(child, gpu.opencl.front());
    } else if (is_tag(name, "req_secs")) {
      work.seconds = child.real();
    } else if (is_tag(name, "req_instances")) {
      work.instances = child.real();
    } else if (is_tag(name, "pci_info")) {
      if (!gpu.pci_address) gpu.pci_address = read_pci_info(child);
    } else {
      read_tag(child, gpu);
    }
  }
  if (gpu.name.empty() && gpu.vendor == Vendor::other) {
    gpu.name = gpu.opencl.empty() ? gpu.type : gpu.opencl.front().name;
  }
  work.resource = resource_name(gpu);
}

std::vector<ExtraFact> read_host_info(const xml::Document& document, const xml::Block& block,
                                      SchedulerRequest& request) {
  Host& host = request.host;
  std::vector<ExtraFact> extra_facts;
  const xml::Tree tree(document, block);
  for (const xml::Element child : tree.root()) {
    const std::string_view name = child.name();
    if (is_tag(name, "opencl_cpu_prop")) {
      read_cpu_platform(child, add_within_limit(host.opencl_cpu_prop, child));
      if (host.opencl_cpu_prop.back().platform_vendor.empty()) host.opencl_cpu_prop.pop_back();
    } else if (is_tag(name, "coprocs")) {
      if (host.source != Source::scheduler_request) read_gpus(child, request);
    } else if (is_tag(name, "wsl")) {
      read_wsl(child, host.wsl);
    } else if (is_tag(name, "host_cpid")) {
      request.host_cpid = child.text();
    } else if (name == extra_fact_element) {
      add_within_limit(extra_facts, child) = {child.attribute("name"), child.attribute("json"),
                                              child.at({})};
    } else {
      read_tag(child, host);
    }
  }
  // Clients that cannot find the cache's size send -1.
  if (host.cpu.cache < Bytes{}) host.cpu.cache.reset();
  return extra_facts;
}

void apply_extra_facts(const std::vector<ExtraFact>& facts, Host& host) {
  for (const ExtraFact& fact : facts) {
    try {
      Json one = Json::object();
      one[fact.name] = parse_json(fact.json, {});
      update_host_from_json(host, one);
    } catch (const InputError& error) {
      throw InputError({fact.place.file, fact.place.line,
                        fmt::format("<{}>: {}", extra_fact_element, error.what())});
    }
  }
}

void read_coprocs(const xml::Document& document, const xml::Block& block,
                  SchedulerRequest& request) {
  const xml::Tree tree(document, block);
  read_gpus(tree.root(), request);
}

}  // namespace hostfit::boinc
