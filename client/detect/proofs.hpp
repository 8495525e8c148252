#pragma once

#include "detect/probe_runs.hpp"

namespace hostfit::client {

/// Adds the proofs, one after another, since devices that share cores or memory would slow each
/// other. `listed` is the host that `raw` describes so far.
void prove_machine(RawMachine& raw, const Host& listed, const DetectOptions& options, Probe& probe);

}  // namespace hostfit::client
