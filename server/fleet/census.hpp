#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fleet/groups.hpp"
#include "fleet/sweep.hpp"

namespace hostfit::server {

/// What the fleet is made of. Each list has the largest count first, and counts a host once for
/// each label that fits it. A long list ends with "other".
struct Census {
  Extent extent;
  Flops cpu_flops;
  Flops gpu_flops;
  std::vector<Count> sources;      ///< "hostfit client", "stock BOINC client", ...
  std::vector<Count> systems;      ///< "Windows 11", "Linux", ...
  std::vector<Count> platforms;    ///< The primary one.
  std::vector<Count> cpu_vendors;  ///< "Intel", "AMD", ...
  std::vector<Count> gpu_vendors;  ///< "NVIDIA", ..., "no GPU".
  std::vector<Count> gpu_models;
  std::vector<Count> opencl_versions;  ///< The host's highest: "OpenCL 3.0", ..., "no OpenCL".
  std::vector<Count> gpu_drivers;      ///< "NVIDIA 560", "AMD 3617", "Mesa 23", ...
  std::vector<Count> cpu_drivers;      ///< OpenCL on the CPU: "Intel", "PoCL", ...
  std::vector<Count> failed_proofs;    ///< "Intel on a CPU: create_context, CL_INVALID_DEVICE".
  std::vector<Count> failed_drivers;   ///< Those that did not load: "amdocl64.icd: crashed".

  bool operator==(const Census&) const = default;
};

Census take_census(const Store& store, const Sweep& sweep = {});

/// The hosts with a label that `fits`. `chart` is the name of a list above. Throws `InputError` for
/// any other.
HostTest is_in_chart(std::string_view chart, LabelTest fits);

}  // namespace hostfit::server
