#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hostfit/common/host.hpp"
#include "system/boinc.hpp"

namespace hostfit::client {

enum class BoincUse {
  used,
  ignored,  ///< cc_config.xml says so.
  lesser,   ///< It is unlike its maker's best GPU here.
};

/// A GPU as BOINC's client numbers them. A card that two drivers offer is there twice.
struct BoincGpu {
  const Gpu* seen = nullptr;
  std::size_t number = 0;
  BoincUse use = BoincUse::used;  ///< With cc_config.xml as it is now.
  const Gpu* card = nullptr;      ///< The same in `host`; null for a second entry of one card.
  bool is_repeat = false;

  /// "AMD GPU 1 (Radeon RX 6600)".
  [[nodiscard]] std::string title() const;
};

/// Whether BOINC would call `card` what it calls `seen`.
bool bears_name_of(const Gpu& card, const Gpu& seen);

/// The GPUs that BOINC found at its last start, set beside those of `host`.
std::vector<BoincGpu> boinc_gpus_of(const BoincInspection& boinc, const Host& host);

}  // namespace hostfit::client
