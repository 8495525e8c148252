#pragma once

#include <string>

#include "model/sources.hpp"
#include "table/tag.hpp"

namespace hostfit::engine {

/// BOINC's client wipes its list of the CPU's OpenCL drivers when it reads its saved state, so
/// after its first run only a survey finds them.
inline bool may_hide_cpu_drivers(const Host& host) {
  const SourceTraits& source = traits_of(host.source);
  return source.is_boinc_client && source.describes_machine && !host.surveyed;
}

/// A copy of the host and its account, for a remedy to change.
struct Change {
  Host& host;
  Context& context;
  const Subject& subject;                ///< The same as they were before the change.
  const Facts& machine;                  ///< The real host, with the GPUs that the copy leaves out.
  const Setting* alternative = nullptr;  ///< The `all_of` that is being mended, if any.
  Gpu* gpu = nullptr;                    ///< The device that fails, within `host`.
  OpenclDevice* opencl = nullptr;
  /// Several steps may need a later client, and advice names only the latest, after them all.
  bool only_updates_client = false;
};

// Only software and settings, and only what exists for this machine and costs it nothing that it
// has. A row's `hardware` speaks when none of these is enough.
namespace remedy {

std::string allow_cpus(const Setting& setting, Change& change);
std::string allow_memory(const Setting& setting, Change& change);
std::string update_client(const Setting& setting, Change& change);
std::string update_libc(const Setting& setting, Change& change);
std::string update_kernel(const Setting& setting, Change& change);
std::string set_preference(const Setting& setting, Change& change);

std::string install_virtualbox(const Setting& setting, Change& change);
std::string enable_acceleration(const Setting& setting, Change& change);
std::string install_wsl(const Setting& setting, Change& change);
std::string install_docker(const Setting& setting, Change& change);
std::string install_boinc_distro(const Setting& setting, Change& change);

std::string install_opencl(const Setting& setting, Change& change);
std::string mend_driver(const Setting& setting, Change& change);
std::string prove(const Setting& setting, Change& change);
std::string install_cuda(const Setting& setting, Change& change);
std::string change_driver(const Setting& setting, Change& change);
std::string change_revision(const Setting& setting, Change& change);
std::string update_opencl(const Setting& setting, Change& change);
std::string free_gpu_memory(const Setting& setting, Change& change);

std::string client_update_words(const Version& version);
/// Empty for hostfit's own client, which has no BOINC version.
std::string need_client(const Version& version, Change& change);
/// The condition's own remedy, unless it has none or its number is in the wrong unit.
std::string mend(const Setting& condition, Change& change);
std::string mend_member(const Setting& setting, Change& change);

}  // namespace remedy
}  // namespace hostfit::engine
