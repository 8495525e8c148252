#include "formats/coproc_info.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/boinc_reader.hpp"
#include "formats/boinc_values.hpp"
#include "formats/numbered_cards.hpp"
#include "hostfit/common/host_io.hpp"

namespace hostfit {
namespace boinc {
namespace {

/// The element that holds a card as OpenCL lists it, in the order of `Vendor`.
constexpr auto opencl_elements = std::to_array<std::string_view>(
    {"nvidia_opencl", "ati_opencl", "intel_gpu_opencl", "apple_gpu_opencl", "other_opencl"});

std::optional<Vendor> vendor_of_element(const auto& elements, std::string_view name) {
  const auto found = std::ranges::find(elements, name);
  if (found == elements.end()) return std::nullopt;
  return static_cast<Vendor>(found - elements.begin());
}

std::uint32_t next_card_number(const std::vector<Gpu>& gpus, Vendor vendor) {
  return static_cast<std::uint32_t>(std::ranges::count(gpus, vendor, &Gpu::vendor));
}

void add_native_card(const xml::Element& element, Vendor vendor, std::vector<Gpu>& gpus) {
  Gpu gpu{.vendor = vendor, .boinc_numbers = {next_card_number(gpus, vendor)}};
  WorkRequest work;
  read_gpu(element, gpu, work);
  // The client counts the cards only after it has written the file.
  gpu.count = std::max(gpu.count, std::uint32_t{1});
  if (!work.resource.empty()) gpus.push_back(std::move(gpu));
}

void add_opencl_card(const xml::Element& element, Vendor vendor, std::vector<Gpu>& gpus) {
  OpenclDevice device;
  std::uint32_t number = next_card_number(gpus, vendor);
  std::optional<Flops> peak;
  std::optional<Bytes> available;
  for (const xml::Element child : element) {
    if (child.name() == "device_num") read(child, number);
    if (child.name() == "peak_flops") read(child, peak);
    if (child.name() == "opencl_available_ram") read(child, available);
    read_tag(child, device);
  }
  const std::string type = device.name;
  if (vendor == Vendor::other && type.empty()) return;
  Gpu& gpu = add_opencl_entry(gpus, vendor, type, number, std::move(device));
  if (!gpu.peak_flops) gpu.peak_flops = peak;
  if (!gpu.available_memory) gpu.available_memory = available;
}

/// Returns whether the block is one that only coproc_info.xml has.
bool read_coproc_block(const xml::Document& document, const xml::Block& block, CoprocInfo& info) {
  Host& host = info.host;
  if (const std::optional<Vendor> vendor = vendor_of_element(gpu_elements, block.name)) {
    add_native_card(xml::Tree(document, block).root(), *vendor, host.gpus);
    return false;
  }
  if (const std::optional<Vendor> vendor = vendor_of_element(opencl_elements, block.name)) {
    add_opencl_card(xml::Tree(document, block).root(), *vendor, host.gpus);
  } else if (block.name == "opencl_cpu_prop") {
    read_cpu_platform(xml::Tree(document, block).root(), host.opencl_cpu_prop.emplace_back());
  } else if (block.name == "warning") {
    if (info.warnings.size() < max_host_devices)
      info.warnings.push_back(xml::value_of(block.content));
  } else {
    return block.name == "have_cuda";
  }
  return true;
}

}  // namespace
}  // namespace boinc

CoprocInfo read_coproc_info(std::string_view text, std::string_view file) {
  const xml::Document document(text, file);
  const xml::Block root = xml::root_of(document);
  if (root.name != "coprocs") {
    document.fail(root.whole, fmt::format("the root is <{}>, not <coprocs>", root.name));
  }
  CoprocInfo info{.host = {.source = Source::coproc_info}};
  Host& host = info.host;
  WholeLists whole{.gpus = true};
  for (const xml::Block& block : xml::children_of(document, root)) {
    // Other files keep the CPU's drivers outside their <coprocs>.
    if (boinc::read_coproc_block(document, block, info)) whole.other_devices = true;
    if (std::max(host.gpus.size(), host.opencl_cpu_prop.size()) > max_host_devices) {
      document.fail(block.whole,
                    fmt::format("there are more devices than the limit of {}", max_host_devices));
    }
  }
  std::ranges::for_each(host.gpus, boinc::rule_out_unlisted_interfaces);
  std::ranges::stable_sort(host.gpus, [](const Gpu& a, const Gpu& b) {
    return a.vendor != b.vendor ? a.vendor < b.vendor : a.boinc_numbers < b.boinc_numbers;
  });
  host.whole_lists = whole;
  return info;
}

}  // namespace hostfit
