#include "fleet/synthetic/devices.hpp"
#include "hardware/nvidia.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include "model/device_texts.hpp"

namespace hostfit::server::synthetic {
namespace {

constexpr std::uint64_t full_precision = 63;

constexpr std::string_view core_extensions =
    "cl_khr_icd cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics";

struct Failure {
  std::uint32_t weight;
  ProofStep step;
  std::string_view error;
};

constexpr auto failures = std::to_array<Failure>({
    {4, ProofStep::create_context, "CL_DEVICE_NOT_AVAILABLE"},
    {5, ProofStep::build_program, "CL_BUILD_PROGRAM_FAILURE"},
    {2, ProofStep::run_kernel, "CL_OUT_OF_RESOURCES"},
    {1, ProofStep::query_work_group, "CL_INVALID_DEVICE"},
});

std::uint32_t pci_vendor_id(Vendor vendor) {
  constexpr std::array<std::uint32_t, 5> ids{0x10de, 0x1002, 0x8086, 0x1027f00, 0};
  return ids.at(static_cast<std::size_t>(vendor));
}

/// What a driver says of any device that supports OpenCL up to `most`.
OpenclDevice listed_by(const DriverRelease& driver, const Version& most, bool has_doubles) {
  const auto version_text = [&](const Version& version) {
    return fmt::format("OpenCL {} {}", to_string(version), driver.suffix);
  };
  OpenclDevice device;
  device.platform_vendor = driver.platform_vendor;
  device.platform_version = version_text(driver.opencl);
  device.device_version = version_text(std::min(driver.opencl, most));
  device.driver_version = driver.version;
  device.single_fp_config = full_precision;
  device.double_fp_config = has_doubles ? full_precision : 0;
  device.half_fp_config = 0;
  device.execution_capabilities = 1;
  device.local_memory = Bytes{32'768};
  device.extensions = fmt::format("{} {}{}", core_extensions, opencl_extensions(driver_of(device)),
                                  has_doubles ? " cl_khr_fp64" : "");
  return device;
}

CudaFacts cuda_facts(const GpuModel& model, const DriverRelease& driver) {
  const Version version = *Version::parse(driver.version);
  return {.usable = true,
          .cuda_version = driver.cuda_version,
          .driver_number = hostfit::nvidia::driver_number(version),
          .compute_capability = Version::of(model.generation / 10, model.generation % 10),
          .memory = model.memory_mib * mebibyte,
          .clock_khz = model.clock_mhz * 1000,
          .multiprocessors = model.compute_units};
}

CalFacts cal_facts(const GpuModel& model, const DriverRelease& driver) {
  constexpr int last_year_of_cal = 2015;
  if (model.generation == 0 || driver.year > last_year_of_cal) return {.usable = false};
  return {.usable = true,
          .version = "1.4.1848",
          .target = model.generation,
          .memory = model.memory_mib * mebibyte,
          .clock_mhz = model.clock_mhz,
          .wavefront_size = 64,
          .simd_count = model.compute_units,
          .ati_libraries = true};
}

class Fitter {
 public:
  Fitter(Host& host, const CpuModel& cpu, Os os, Dice& dice)
      : host_(host), cpu_(cpu), os_(os), dice_(dice) {}

  void add_cards() {
    if (cpu_.machine != Machine::pc || !dice_.percent(62)) return;
    const GpuModel* card = dice_.pick(gpu_models(), [&](const GpuModel& model) {
      return model.year >= cpu_.year - 4 && model.year <= cpu_.year + 8;
    });
    add_gpu(*card, dice_.percent(5) ? 2 : 1);
  }

  void add_built_in_gpu() {
    // Most Linux systems come without an OpenCL driver for it.
    if (cpu_.built_in_gpu.empty() || !dice_.percent(os_ == Os::gnu_linux ? 25 : 85)) return;
    add_gpu(*std::ranges::find(gpu_models(), cpu_.built_in_gpu, &GpuModel::name), 1);
  }

  void add_cpu_drivers() {
    if (cpu_.machine != Machine::pc && cpu_.machine != Machine::intel_mac) return;
    for (const std::uint32_t chance : {30U, 20U}) {
      if (!dice_.percent(chance)) return;
      const DriverRelease* driver = dice_.pick(cpu_drivers(), [&](const DriverRelease& row) {
        return row.os == os_ && !has_cpu_driver(row.platform_vendor) &&
               (row.vendor == Vendor::other || row.vendor == vendor_from_text(cpu_.vendor));
      });
      if (driver != nullptr) add_cpu_driver(*driver);
    }
  }

  void add_broken_driver() {
    if (!proves() || os_ != Os::gnu_linux || !dice_.percent(4)) return;
    const bool crashes = dice_.percent(30);
    host_.drivers.push_back({.icd = crashes ? "mesa-old.icd" : "amdocl-orca64.icd",
                             .status = crashes ? DriverStatus::crashed : DriverStatus::failed,
                             .detail = crashes ? "Segmentation fault" : "its library is missing"});
  }

 private:
  [[nodiscard]] bool proves() const { return host_.source == Source::hostfit; }

  [[nodiscard]] bool has_cpu_driver(std::string_view maker) const {
    return std::ranges::count(host_.opencl_cpu_prop, maker, &OpenclDevice::platform_vendor) > 0;
  }

  void prove(OpenclDevice& device, const DriverRelease& driver, Flops peak) {
    device.icd = driver.icd;
    device.device_index = 0;
    device.peak_flops = peak;
    if (std::ranges::count(host_.drivers, driver.icd, &DriverReport::icd) == 0) {
      host_.drivers.push_back({.icd = device.icd});
    }
    device.verified = !dice_.percent(driver.failure_percent);
    if (*device.verified) {
      device.measured_flops = Flops{dice_.share_of(peak.value, 70, 97)};
      return;
    }
    const Failure* failure =
        dice_.pick(std::span<const Failure>(failures), [](const Failure&) { return true; });
    device.failed_step = failure->step;
    device.error = failure->error;
  }

  void add_cpu_driver(const DriverRelease& driver) {
    OpenclDevice device = listed_by(driver, driver.opencl, true);
    device.name = cpu_.name;
    device.vendor = cpu_.vendor;
    device.vendor_id = pci_vendor_id(vendor_from_text(cpu_.vendor));
    device.global_memory = host_.memory;
    device.compute_units = cpu_.threads;
    device.clock_mhz = dice_.between(24, 46) * 100;
    if (proves()) prove(device, driver, Flops{8e6 * cpu_.cores * *device.clock_mhz});
    host_.opencl_cpu_prop.push_back(std::move(device));
  }

  Gpu make_gpu(const GpuModel& model, const DriverRelease& driver) {
    Gpu gpu{.vendor = model.vendor, .name = std::string(model.name)};
    const Bytes memory = model.memory_mib * mebibyte;
    // Makers clock their cards a little differently.
    gpu.peak_flops = Flops{dice_.share_of(model.gigaflops * 1e9, 100, 106)};
    gpu.available_memory = Bytes{dice_.share_of(memory.value, 78, 99)};
    if (model.vendor == Vendor::other) gpu.type = model.name;
    if (model.vendor == Vendor::nvidia) gpu.cuda = cuda_facts(model, driver);
    if (model.vendor == Vendor::amd && !proves()) gpu.cal = cal_facts(model, driver);
    if (model.vendor == Vendor::apple) gpu.metal = {true, 3, model.compute_units};

    // Linux distributions package NVIDIA's OpenCL driver apart from CUDA.
    const bool has_opencl = !gpu.cuda || os_ != Os::gnu_linux || dice_.percent(88);
    if (model.vendor != Vendor::other && !proves()) gpu.have_opencl = has_opencl;
    if (gpu.cuda && proves()) gpu.cuda->driver_version = driver.version;
    if (!has_opencl) return gpu;

    OpenclDevice device = listed_by(driver, model.opencl, model.has_doubles);
    device.name = model.name;
    device.vendor = model.vendor == Vendor::amd ? "AMD" : driver.platform_vendor;
    if (model.vendor != Vendor::other) device.vendor_id = pci_vendor_id(model.vendor);
    device.global_memory = memory;
    device.compute_units = model.compute_units;
    device.clock_mhz = model.clock_mhz;
    if (gpu.cuda) device.nv_compute_capability = gpu.cuda->compute_capability;
    if (proves()) {
      prove(device, driver, *gpu.peak_flops);
    } else {
      device.platform_vendor.clear();
    }
    gpu.opencl.push_back(std::move(device));
    return gpu;
  }

  void add_gpu(const GpuModel& model, std::uint32_t count) {
    const DriverRelease* driver = dice_.pick(gpu_drivers(), [&](const DriverRelease& row) {
      return row.vendor == model.vendor && row.os == os_ && row.year >= model.year &&
             row.year <= model.last_driver_year;
    });
    if (driver == nullptr) return;
    if (!proves()) {
      // A stock client describes one card for each vendor, and counts those like it.
      if (std::ranges::count(host_.gpus, model.vendor, &Gpu::vendor) > 0) return;
      host_.gpus.emplace_back(make_gpu(model, *driver)).count = count;
      return;
    }
    for (std::uint32_t card = 0; card < count; ++card) {
      const PciAddress address{.bus = static_cast<std::uint32_t>(host_.gpus.size()) + 1};
      host_.gpus.emplace_back(make_gpu(model, *driver)).pci_address = address;
    }
  }

  Host& host_;
  const CpuModel& cpu_;
  Os os_;
  Dice& dice_;
};

}  // namespace

void add_devices(Host& host, const CpuModel& cpu, Os os, Dice& dice) {
  Fitter fitter(host, cpu, os, dice);
  fitter.add_cards();
  fitter.add_built_in_gpu();
  fitter.add_cpu_drivers();
  fitter.add_broken_driver();
}

}  // namespace hostfit::server::synthetic
