#include "hardware/boinc_peak.hpp"

#include <cstdint>

namespace hostfit {
namespace {

double nvidia_flops_per_cycle(std::uint32_t major, std::uint32_t minor) {
  switch (major) {
    case 0:
      return 0;
    case 1:
      return 24;
    case 2:
      return minor == 0 ? 64 : 96;
    case 3:
      return 384;
    case 7:
      return 128;
    default:
      return (major == 6 || major == 8) && minor == 0 ? 128 : 256;
  }
}

double boinc_nvidia_peak(const CudaFacts& cuda, const OpenclDevice& opencl, double unit_hertz) {
  const auto by_cuda = cuda.compute_capability.value_or(Version{}).parts;
  const auto by_opencl = opencl.nv_compute_capability.value_or(Version{}).parts;
  const double per_cycle = nvidia_flops_per_cycle(by_opencl[0] != 0 ? by_opencl[0] : by_cuda[0],
                                                  by_opencl[1] != 0 ? by_opencl[1] : by_cuda[1]);
  if (cuda.clock_khz) return 1e3 * *cuda.clock_khz * cuda.multiprocessors.value_or(0) * per_cycle;
  return unit_hertz * (by_opencl[0] != 0 ? per_cycle : 96);
}

double boinc_amd_peak(const CalFacts& cal, const OpenclDevice& opencl, double unit_hertz) {
  if (cal.simd_count) {
    return 5e6 * *cal.simd_count * cal.wavefront_size.value_or(0) * cal.clock_mhz.value_or(0);
  }
  if (!opencl.amd_simd_per_compute_unit) return unit_hertz * 80;
  return unit_hertz * 2 * *opencl.amd_simd_per_compute_unit * opencl.amd_simd_width.value_or(0) *
         opencl.amd_simd_instruction_width.value_or(0);
}

double peak_by_boinc_formula(const Gpu& gpu) {
  static const OpenclDevice undescribed;
  const OpenclDevice& opencl = gpu.opencl.empty() ? undescribed : gpu.opencl.front();
  const double unit_hertz = 1e6 * opencl.compute_units.value_or(0) * opencl.clock_mhz.value_or(0);
  switch (gpu.vendor) {
    case Vendor::nvidia:
      return boinc_nvidia_peak(gpu.cuda.value_or(CudaFacts{}), opencl, unit_hertz);
    case Vendor::amd:
      return boinc_amd_peak(gpu.cal.value_or(CalFacts{}), opencl, unit_hertz);
    case Vendor::intel:
      return unit_hertz * 8;
    case Vendor::apple:
      return opencl.compute_units ? unit_hertz * 8 : boinc_stand_in_peak.value;
    case Vendor::other:
      break;
  }
  return 0;
}

}  // namespace

Flops boinc_peak_flops(const Gpu& gpu) {
  return gpu.peak_flops ? *gpu.peak_flops : Flops{peak_by_boinc_formula(gpu)};
}

}  // namespace hostfit
