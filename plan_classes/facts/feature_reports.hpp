#pragma once

#include <string_view>

#include "facts/facts.hpp"

// Which x86 features each kind of client lists, so that silence is not taken for a lack.
namespace hostfit::engine {

struct FeatureReport {
  Feature feature;
  const FeatureReport* builds_on = nullptr;  ///< No CPU has this feature without that one.
  int level = 0;              ///< The x86-64 level that first includes it, or 0 when none does.
  double windows_client = 0;  ///< The first client that lists it on Windows, as 70400.
  double linux_kernel = 0;    ///< The first kernel that lists it, as 40400.
  bool is_listed_by_macs = false;
};

/// By Linux's spelling. Null for a feature that is not x86's, or that no program is read to need.
const FeatureReport* find_feature_report(std::string_view name);

/// Whether the host leaves out a feature that it would have listed, or one that it builds on.
bool is_known_to_lack(const Facts& facts, const FeatureReport& report);

}  // namespace hostfit::engine
