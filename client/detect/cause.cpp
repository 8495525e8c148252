#include "detect/cause.hpp"

#include <fmt/format.h>

namespace hostfit::client {

std::string describe(const Cause& cause) {
  switch (cause.kind) {
    case CauseKind::old_cxx_library:
      return fmt::format("needs a newer libstdc++ than {}, which BOINC and C++ apps load",
                         cause.subject);
    case CauseKind::folder_not_writable:
      return fmt::format("cannot write to its working folder, {}", cause.subject);
    case CauseKind::folder_forbids_programs:
      return fmt::format("cannot load kernels from its working folder, {}, which is mounted noexec",
                         cause.subject);
    case CauseKind::folder_full:
      return fmt::format("has no room in its working folder, {}", cause.subject);
    case CauseKind::no_compiler:
      return "has no compiler, and runs only programs that were built beforehand";
    case CauseKind::opens_no_device:
      return "offers no device, since it can open no card";
    case CauseKind::no_linker:
      return fmt::format("cannot link its kernels, since the linker ld is not {}",
                         cause.working.empty() ? "installed" : "in PATH");
    case CauseKind::not_read_by_loader:
      break;
  }
  if (!cause.working.empty()) {
    return fmt::format("the OpenCL loader finds it only if {} ends with a slash", cause.variable);
  }
  return cause.variable.empty()
             ? fmt::format("the OpenCL loader does not read {}", cause.subject)
             : fmt::format("the OpenCL loader does not follow {}", cause.variable);
}

}  // namespace hostfit::client
