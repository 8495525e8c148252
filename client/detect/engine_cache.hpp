#pragma once

#include <map>
#include <optional>
#include <string>

#include "detect/detect.hpp"
#include "detect/proof_cache.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// What Podman and Docker said in a recent run. Asking one takes longer than all the rest of a
/// cached detection.
class EngineCache {
 public:
  explicit EngineCache(const DetectOptions& options);

  /// The answers that still hold, to stand in for the machine's.
  [[nodiscard]] const SystemRecord& answers() const { return answers_; }
  /// Saves what `system` had to ask afresh.
  void keep(const System& system);

 private:
  std::optional<ProofCache> cache_;             ///< Read only where an engine is installed.
  std::map<ContainerEngine, std::string> due_;  ///< Those to be asked, with their present state.
  SystemRecord answers_;
};

}  // namespace hostfit::client
