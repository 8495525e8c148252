// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/units.hpp"
#include "hostfit/common/version.hpp"

// Figures are kept as they were reported, however absurd. What was not reported, or was sent as
// BOINC's 0 for "unknown", is an empty optional or an empty string.
namespace hostfit {

/// Who made a device.
enum class Vendor { nvidia, amd, intel, apple, other };

/// Who made an OpenCL driver, which need not be who made the device.
enum class Driver {
  intel,
  amd,
  nvidia,
  apple,
  pocl,
  mesa,
  oclgrind,
  arm,
  qualcomm,
  microsoft,
  other
};

/// The steps of a proof, in order.
enum class ProofStep {
  create_context,
  create_queue,
  build_program,
  create_kernel,
  query_work_group,
  run_kernel,
  check_result,
};

struct PciAddress {
  std::uint32_t domain = 0;
  std::uint32_t bus = 0;
  std::uint32_t device = 0;
  std::uint32_t function = 0;

  /// Reads "0000:83:00.0", with or without the domain.
  static std::optional<PciAddress> parse(std::string_view text);
  auto operator<=>(const PciAddress&) const = default;
};

/// One device as one OpenCL driver describes it.
struct OpenclDevice {
  std::string name;
  std::string vendor;
  std::optional<std::uint32_t> vendor_id;
  bool available = true;
  std::optional<std::uint64_t> half_fp_config;  ///< 0 when the precision is not supported.
  std::optional<std::uint64_t> single_fp_config;
  std::optional<std::uint64_t> double_fp_config;
  bool endian_little = true;
  std::optional<std::uint64_t> execution_capabilities;
  std::string extensions;  ///< Separated by spaces.
  std::optional<Bytes> global_memory;
  std::optional<Bytes> local_memory;
  std::optional<std::uint32_t> clock_mhz;
  std::optional<std::uint32_t> compute_units;
  std::optional<Version> nv_compute_capability;
  std::optional<std::uint32_t> amd_simd_per_compute_unit;
  std::optional<std::uint32_t> amd_simd_width;
  std::optional<std::uint32_t> amd_simd_instruction_width;
  std::string platform_vendor;  ///< A stock client sends this for CPUs only.
  std::string platform_version;
  std::string device_version;
  std::string driver_version;

  // How to reach the device. A stock client sends none of what follows.
  std::string platform_name;
  std::string icd;                            ///< The `DriverReport::icd` that offers it.
  std::optional<std::uint32_t> device_index;  ///< Its place among all its platform's devices.
  std::string uuid;
  std::optional<PciAddress> pci_address;
  bool hidden = false;  ///< Its driver works alone, but vanishes when loaded with the others.

  // What it can do.
  std::optional<Flops> peak_flops;
  std::optional<bool> verified;  ///< Whether a kernel ran and gave the right result, if tried.
  std::optional<ProofStep> failed_step;
  std::string error;  ///< Such as "CL_INVALID_DEVICE".
  std::string build_log;
  std::optional<Flops> measured_flops;  ///< Single precision.
  std::optional<Flops> measured_double_flops;
  std::optional<BytesPerSecond> measured_bandwidth;
  /// Other work ran during the measurements, so the device may be much faster than they say.
  bool measured_is_lower_bound = false;

  bool operator==(const OpenclDevice&) const = default;
};

/// An NVIDIA card as CUDA describes it.
struct CudaFacts {
  std::optional<bool> usable;  ///< BOINC's `have_cuda`, which old clients do not send.
  std::optional<std::uint32_t> cuda_version;   ///< 12020 for 12.2.
  std::optional<std::uint32_t> driver_number;  ///< BOINC's `drvVersion`: 52560 for 525.60.
  std::string driver_version;                  ///< In full, such as "580.178.04".
  std::optional<Version> compute_capability;
  std::optional<Bytes> memory;
  std::optional<std::uint32_t> clock_khz;
  std::optional<std::uint32_t> multiprocessors;

  bool operator==(const CudaFacts&) const = default;
};

/// An AMD card as CAL, AMD's interface before OpenCL, describes it.
struct CalFacts {
  std::optional<bool> usable;  ///< BOINC's `have_cal`, which old clients do not send.
  std::string version;
  std::optional<std::uint32_t> target;
  std::optional<Bytes> memory;
  std::optional<std::uint32_t> clock_mhz;
  std::optional<std::uint32_t> wavefront_size;
  std::optional<std::uint32_t> simd_count;
  bool ati_libraries = false;
  bool amd_libraries = false;

  bool operator==(const CalFacts&) const = default;
};

/// An Apple GPU as Metal describes it.
struct MetalFacts {
  std::optional<bool> usable;
  std::optional<std::uint32_t> level;  ///< BOINC's `metal_support`.
  std::optional<std::uint32_t> cores;

  bool operator==(const MetalFacts&) const = default;
};

/// One physical GPU or other coprocessor.
struct Gpu {
  Vendor vendor = Vendor::other;
  std::string type;  ///< For `Vendor::other`: BOINC's name of the resource, such as "Mali-G52".
  std::string name;
  /// A stock client describes a vendor's best card and counts those like it. Ours always says 1.
  std::uint32_t count = 1;
  std::string uuid;
  std::optional<PciAddress> pci_address;
  std::optional<Flops> peak_flops;
  std::optional<Bytes> available_memory;
  std::optional<bool> have_opencl;   ///< A stock client's flag, for the four vendors that have it.
  std::vector<OpenclDevice> opencl;  ///< Each driver that offers the card, the best first.
  std::optional<CudaFacts> cuda;
  std::optional<CalFacts> cal;
  std::optional<MetalFacts> metal;

  // How the volunteer's BOINC client treats the card, where that is known.
  /// Its `device_num`, as `<exclude_gpu>` names it. BOINC numbers a card once for each driver.
  std::vector<std::uint32_t> boinc_numbers;
  bool unused = false;                     ///< It gets no jobs of this project.
  std::vector<std::string> excluded_apps;  ///< Apps that cc_config.xml keeps off it.

  bool operator==(const Gpu&) const = default;
};

std::string_view to_string(Vendor vendor);
std::string_view to_string(Driver driver);
std::string_view to_string(ProofStep step);
std::string to_string(const PciAddress& address);

/// Who made the device, whichever platform it sits on.
Vendor vendor_of(const OpenclDevice& device);
/// Who made the driver that offers the device.
Driver driver_of(const OpenclDevice& device);

/// The lower of the platform's and the device's OpenCL version.
std::optional<Version> usable_opencl_version(const OpenclDevice& device);

/// Whether nothing speaks against the device: it is available, and has not failed a proof.
bool is_usable(const OpenclDevice& device);

/// "nvidia", "amd", "intel_gpu", "apple_gpu", or another coprocessor's type.
std::string_view resource_name(const Gpu& gpu);

}  // namespace hostfit
