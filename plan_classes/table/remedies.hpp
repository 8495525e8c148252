#pragma once

#include <string>

#include "table/tag.hpp"

namespace hostfit::engine {

/// A copy of the host and its account, for a remedy to change.
struct Change {
  Host& host;
  Context& context;
  const Subject& subject;  ///< The same as they were before the change.
  Gpu* gpu = nullptr;      ///< The device that fails, within `host`.
  OpenclDevice* opencl = nullptr;
};

// Only software and settings. A row's `hardware` speaks when none of these is enough.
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
std::string change_cuda(const Setting& setting, Change& change);
std::string change_driver_number(const Setting& setting, Change& change);
std::string change_driver(const Setting& setting, Change& change);
std::string leave_driver_range(const Setting& setting, Change& change);
std::string change_revision(const Setting& setting, Change& change);
std::string update_cpu_opencl(const Setting& setting, Change& change);

std::string mend_member(const Setting& setting, Change& change);

}  // namespace remedy
}  // namespace hostfit::engine
