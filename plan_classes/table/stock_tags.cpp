#include "table/checks.hpp"
#include "table/remedies.hpp"

// What BOINC's built-in classes check or report that no tag of BOINC's can say.
namespace hostfit::engine {
namespace {

template <Figure Device::* fact>
Figure if_reported(const Device& device) {
  const Figure& figure = device.*fact;
  return figure.presence == Presence::absent ? Figure::without_value(Presence::waived) : figure;
}

Figure opencl_memory(const Device& device) {
  const Figure& figure = device.memory[static_cast<std::size_t>(MemoryView::by_opencl)];
  return figure.known() ? figure : Figure::without_value(Presence::waived);
}

Figure opencl_version(const Device& device) {
  return device.opencl_version.presence == Presence::waived ? Figure{} : device.opencl_version;
}

Trait any_nvidia_version(const Device& device, const Subject& subject) {
  return device.cuda_version.known() || device.driver_number.known()
             ? Trait::has("reported")
             : subject.facts.no_trait("not reported");
}

Figure client_on_mac(const Facts& facts) {
  return facts.os == Os::macos ? facts.client_version : Figure::without_value(Presence::waived);
}

Trait mentions_pni(const Facts& facts) {
  const Cpu& cpu = facts.host->cpu;
  if (contains_any_case(cpu.features, "pni") || contains(cpu.model, "pni")) {
    return Trait::has("present");
  }
  return facts.features_known ? Trait::lacks("missing") : Trait::unknown();
}

Trait vendor_is_intel(const Device& device) {
  return device.opencl->platform_vendor == "intel"
             ? Trait::has("exactly \"intel\"")
             : Trait::lacks("not exactly \"intel\", which is all that BOINC accepts");
}

constexpr auto stock_rows = std::to_array<Tag>({
    {.name = tags::stock_min_opencl_version,
     .type = Type::integer,
     .origin = Origin::stock,
     .needs = tags::opencl,
     .shown_as = tags::min_opencl_version,
     .unit = &units::opencl_version,
     .subject = "OpenCL version",
     .check = at_least<opencl_version>,
     .remedy = remedy::update_opencl},
    {.name = tags::stock_min_gpu_ram_mb,
     .type = Type::real,
     .origin = Origin::stock,
     .scope = Scope::gpu,
     .shown_as = tags::min_gpu_ram_mb,
     .unit = &units::mebibytes,
     .subject = "GPU memory",
     .check = at_least<opencl_memory>,
     .hardware = "{need} of memory"},
    {.name = tags::stock_min_cal_version,
     .type = Type::integer,
     .origin = Origin::stock,
     .scope = Scope::amd,
     .shown_as = tags::min_driver_version,
     .unit = &units::driver_number,
     .subject = "driver version",
     .check = at_least<&Device::cal_number>},
    {.name = tags::stock_nvidia_version,
     .origin = Origin::stock,
     .scope = Scope::nvidia,
     .shown_as = tags::cuda,
     .subject = "a CUDA or driver version",
     .check = present<any_nvidia_version>},
    {.name = tags::stock_min_cuda_version,
     .type = Type::integer,
     .origin = Origin::stock,
     .scope = Scope::nvidia,
     .shown_as = tags::min_cuda_version,
     .unit = &units::cuda_version,
     .subject = "CUDA version",
     .check = at_least<if_reported<&Device::cuda_version>>,
     .remedy = remedy::change_driver},
    {.name = tags::stock_min_driver_version,
     .type = Type::integer,
     .origin = Origin::stock,
     .scope = Scope::nvidia,
     .shown_as = tags::min_driver_version,
     .unit = &units::driver_number,
     .subject = "driver version",
     .check = at_least<if_reported<&Device::driver_number>>,
     .remedy = remedy::change_driver},
    {.name = tags::stock_min_mac_client,
     .type = Type::integer,
     .origin = Origin::stock,
     .shown_as = tags::min_core_client_version,
     .unit = &units::program_version,
     .subject = "BOINC client version on macOS",
     .check = at_least<client_on_mac>,
     .remedy = remedy::update_client},
    {.name = tags::stock_pni,
     .origin = Origin::stock,
     .shown_as = tags::cpu_feature,
     .subject = "CPU feature SSE3 (pni)",
     .check = present<mentions_pni>,
     .hardware = "the CPU feature SSE3 (pni)"},
    {.name = tags::stock_vendor_intel,
     .origin = Origin::stock,
     .needs = tags::opencl,
     .shown_as = tags::opencl_driver,
     .subject = "the OpenCL platform's vendor",
     .check = present<vendor_is_intel>},
    {.name = tags::stock_gpu_usage, .origin = Origin::stock},
    {.name = tags::stock_no_usage, .origin = Origin::stock},
    {.name = tags::stock_vbox_cmdline, .origin = Origin::stock},
});

}  // namespace

std::span<const Tag> stock_tags() { return stock_rows; }

}  // namespace hostfit::engine
