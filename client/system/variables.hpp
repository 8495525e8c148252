#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "hostfit/common/device.hpp"

// The environment variables that change what drivers offer. No other variable of BOINC's client is
// ever read, since one may hold a proxy's password.
namespace hostfit::client {

enum class VariableEffect {
  limits_cards,    ///< The vendor's driver offers only the cards that it names.
  adds_cards,      ///< The vendor's driver offers cards that it would otherwise leave out.
  moves_drivers,   ///< The loader looks elsewhere for drivers.
  adds_libraries,  ///< Other libraries are loaded than the system's.
  rusticl,
  pocl,
};

struct DriverVariable {
  std::string_view name;
  VariableEffect effect;
  Vendor vendor = Vendor::other;
};

inline constexpr std::string_view rusticl_variable = "RUSTICL_ENABLE";
/// PoCL offers only the kinds of device that it names, and their names differ between releases.
inline constexpr std::string_view pocl_devices_variable = "POCL_DEVICES";

inline constexpr auto driver_variables = std::to_array<DriverVariable>({
    {"CUDA_VISIBLE_DEVICES", VariableEffect::limits_cards, Vendor::nvidia},
    {"ROCR_VISIBLE_DEVICES", VariableEffect::limits_cards, Vendor::amd},
    {"GPU_DEVICE_ORDINAL", VariableEffect::limits_cards, Vendor::amd},
    {"ZE_AFFINITY_MASK", VariableEffect::limits_cards, Vendor::intel},
    {"HSA_OVERRIDE_GFX_VERSION", VariableEffect::adds_cards, Vendor::amd},
    {"ROC_ENABLE_PRE_VEGA", VariableEffect::adds_cards, Vendor::amd},
    // The first of these two wins over the second.
    {"OCL_ICD_VENDORS", VariableEffect::moves_drivers},
    {"OPENCL_VENDOR_PATH", VariableEffect::moves_drivers},
    {"LD_LIBRARY_PATH", VariableEffect::adds_libraries},
    {"LD_PRELOAD", VariableEffect::adds_libraries},
    {rusticl_variable, VariableEffect::rusticl},
    {pocl_devices_variable, VariableEffect::pocl},
});

/// Those of `driver_variables` that a process has.
using Variables = std::map<std::string, std::string, std::less<>>;

/// Empty when the variable is not set.
std::string value_in(const Variables& variables, std::string_view name);

/// The variable that keeps that vendor's driver from offering all its cards, or null.
const DriverVariable* filter_for(const Variables& variables, Vendor vendor);

/// The value with the word "UUID" for each card that it names by its UUID, or by the start of that.
std::string without_card_ids(std::string_view variable, std::string_view value);

inline constexpr std::string_view system_icd_folder = "/etc/OpenCL/vendors";

/// Where a process's loader looks for drivers on Linux.
struct IcdPlace {
  std::string folder{system_icd_folder};  ///< Or a single driver, if the variable names one.
  std::string variable;                   ///< Empty for the usual folder.

  [[nodiscard]] bool is_one_driver() const;
};

IcdPlace icd_place_of(const Variables& variables);

}  // namespace hostfit::client
