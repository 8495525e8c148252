#include "system/survey.hpp"

#include <array>
#include <utility>

namespace hostfit::client {
namespace {

constexpr auto device_filter_variables = std::to_array<std::pair<Vendor, std::string_view>>({
    {Vendor::nvidia, "CUDA_VISIBLE_DEVICES"},
    {Vendor::amd, "ROCR_VISIBLE_DEVICES"},
    {Vendor::amd, "GPU_DEVICE_ORDINAL"},
    {Vendor::intel, "ZE_AFFINITY_MASK"},
});

}  // namespace

Survey survey_system(const System& system) {
  return system.os() == Os::windows ? survey_windows(system) : survey_linux(system);
}

std::vector<DeviceFilter> device_filters_of(const System& system) {
  std::vector<DeviceFilter> filters;
  for (const auto& [vendor, name] : device_filter_variables) {
    if (const auto value = system.environment(name)) {
      filters.push_back({vendor, std::string(name), *value});
    }
  }
  return filters;
}

}  // namespace hostfit::client
