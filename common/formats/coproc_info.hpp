#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/host.hpp"

namespace hostfit {

/// What BOINC's client found when it last looked for GPUs, before it chose which of them to use.
struct CoprocInfo {
  /// One GPU for each of BOINC's device numbers, in their order, and the CPU's OpenCL drivers. A
  /// card that two OpenCL drivers offer has two numbers.
  Host host;
  std::vector<std::string> warnings;
};

/// Reads coproc_info.xml, or a `<coprocs>` that was cut out of another file. Throws `InputError`.
CoprocInfo read_coproc_info(std::string_view text, std::string_view file);

}  // namespace hostfit
