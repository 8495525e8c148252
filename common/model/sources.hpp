#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "hostfit/common/host.hpp"

namespace hostfit {

/// What one kind of source can know. Where it can know a fact and does not give it, the machine
/// lacks it. Where it cannot, the fact is unknown.
struct SourceTraits {
  std::string_view title;
  /// It is hostfit's own client, which alone proves drivers, measures speeds and counts physical
  /// cores. That client has no BOINC version and no cc_config.xml.
  bool is_own_client = false;
  /// A BOINC client wrote it, so it counts like cards as one, and has BOINC's flags for them.
  bool is_boinc_client = false;
  /// It describes the whole machine: platforms, CPU features, memory, the OS, CUDA and the rest.
  bool describes_machine = false;
  /// It lists all that OpenCL offers, on the CPU too, with each driver's details.
  bool describes_opencl = false;
  /// It always gives the version of the BOINC client.
  bool names_client = false;
};

/// In the order of `Source`.
inline constexpr auto source_traits = std::to_array<SourceTraits>({
    {.title = "hostfit client",
     .is_own_client = true,
     .describes_machine = true,
     .describes_opencl = true},
    {.title = "stock BOINC client",
     .is_boinc_client = true,
     .describes_machine = true,
     .describes_opencl = true,
     .names_client = true},
    {.title = "stock BOINC client",
     .is_boinc_client = true,
     .describes_machine = true,
     .describes_opencl = true},
    {.title = "clinfo output", .describes_opencl = true},
    {.title = "statistics export"},
    {.title = "BOINC's event log", .is_boinc_client = true},
    {.title = "coproc_info.xml", .is_boinc_client = true, .describes_opencl = true},
    {.title = "boinccmd output", .is_boinc_client = true},
});

constexpr const SourceTraits& traits_of(Source source) {
  return source_traits[static_cast<std::size_t>(source)];
}

/// Whether the host would have listed a GPU of NVIDIA, AMD, Intel or Apple that OpenCL offers. An
/// export lists those in its summary of the client, and a record may have no summary.
inline bool lists_gpus(const Host& host) {
  if (host.whole_lists) return host.whole_lists->gpus;
  return traits_of(host.source).describes_opencl || host.client.version || !host.gpus.empty();
}

/// Whether the host would have listed a device of the given kind, so that one which is not listed
/// is not there. `of_known_vendor` is false for the CPU's drivers and for other coprocessors.
inline bool would_list(const Host& host, bool of_known_vendor, bool through_opencl) {
  const SourceTraits& source = traits_of(host.source);
  if (source.describes_machine) return true;
  if (const std::optional<WholeLists>& whole = host.whole_lists) {
    return of_known_vendor ? whole->gpus : whole->other_devices;
  }
  return source.describes_opencl ? through_opencl : of_known_vendor && lists_gpus(host);
}

/// Whether a CPU feature that is not listed is one that the host's client would not report either.
inline bool lists_cpu_features(const Host& host) {
  if (host.whole_lists) return host.whole_lists->cpu_features;
  return traits_of(host.source).describes_machine || !host.cpu.features.empty();
}

/// Whether the host would have named VirtualBox, WSL, and Docker or Podman.
inline bool lists_virtualisation(const Host& host) {
  return host.whole_lists ? host.whole_lists->virtualisation
                          : traits_of(host.source).describes_machine;
}

/// Whether the host gives all that BOINC's one-line summary of a client holds: its version, its
/// GPUs and VirtualBox. An export gives that summary itself.
inline bool tells_boinc_summary(const Host& host) {
  if (traits_of(host.source).describes_machine) return true;
  const std::optional<WholeLists>& whole = host.whole_lists;
  return host.client.version && (!whole || (whole->gpus && whole->virtualisation));
}

}  // namespace hostfit
