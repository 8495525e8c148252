#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "hostfit/common/host.hpp"

// The name of each enumerator, in the enum's order. Stored hosts hold these positions, so a new
// enumerator goes last.
namespace hostfit {

template <class... Names>
constexpr auto name_list(Names... names) {
  return std::array{std::string_view(names)...};
}

constexpr auto names_of(Vendor /*tag*/) {
  return name_list("nvidia", "amd", "intel", "apple", "other");
}
constexpr auto names_of(Driver /*tag*/) {
  return name_list("intel", "amd", "nvidia", "apple", "pocl", "mesa", "oclgrind", "arm", "qualcomm",
                   "microsoft", "other");
}
constexpr auto names_of(ProofStep /*tag*/) {
  return name_list("create_context", "create_queue", "build_program", "create_kernel",
                   "query_work_group", "run_kernel", "check_result");
}
constexpr auto names_of(Source /*tag*/) {
  return name_list("hostfit", "scheduler_request", "host_info", "clinfo", "statistics_export",
                   "event_log", "coproc_info", "boinccmd");
}
constexpr auto names_of(ContainerEngine /*tag*/) { return name_list("docker", "podman"); }
constexpr auto names_of(DriverStatus /*tag*/) {
  return name_list("ok", "failed", "crashed", "timeout");
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr std::optional<Enum> enum_from_name(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace hostfit
