#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/platforms.hpp"
#include "system/display_adapters.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// What came of opening a device node for reading and writing.
enum class Access {
  granted,
  absent,
  denied_by_owner,   ///< Its owner, group and mode keep this user out.
  denied_by_policy,  ///< They let this user in, but SELinux or AppArmor does not.
  blocked,           ///< A container's or a service's list of devices leaves it out.
  failed,
};

struct DeviceNode {
  std::string path;
  Access access = Access::granted;
  std::string group;  ///< The group whose members may open it, if any.
  std::string error;  ///< Such as "EACCES".
};

struct Card {
  DisplayAdapter adapter;
  std::vector<DeviceNode> nodes;  ///< Those through which OpenCL drivers reach it.
  std::uint32_t problem = 0;      ///< The code that Windows's Device Manager shows, if any.
};

/// Where the OpenCL driver for a board's GPU comes from, given its kernel driver.
enum class BoardOpencl { none, rusticl, board_makers, cuda_instead };

/// A GPU that is part of the CPU's chip, and on no PCI bus.
struct BoardGpu {
  std::string family;  ///< Such as "Mali".
  BoardOpencl opencl = BoardOpencl::none;
  std::string mesa_driver;  ///< Its name in RUSTICL_ENABLE.
  Card card;                ///< Only its kernel driver and its nodes.
};

/// An OpenCL driver's library that lies on the disk, registered or not.
struct InstalledDriver {
  std::string title;  ///< Such as "NVIDIA's OpenCL driver".
  std::string stem;   ///< How its file name starts, whatever the version.
  std::string path;
  std::string usual_icd;  ///< Such as "nvidia.icd".
  bool registered_system_wide = false;
};

enum class Sandbox { none, container, service, flatpak, wsl };

/// A variable that is set, and makes a vendor's driver offer only some of its GPUs.
struct DeviceFilter {
  Vendor vendor;
  std::string variable;
  std::string value;
};

/// What the doctor knows of a machine beside what its drivers say.
struct Survey {
  std::size_t machine_cpus = 0;  ///< Whatever limits this process is under.
  std::vector<Card> cards;
  std::vector<BoardGpu> board_gpus;
  std::vector<InstalledDriver> installed;
  bool has_loader = false;
  std::string icd_folder;    ///< Where drivers are looked for.
  std::string icd_variable;  ///< The variable that names another folder than the usual, if any.
  Sandbox sandbox = Sandbox::none;
  std::string confinement;                 ///< Such as "SELinux domain boinc_t".
  std::vector<std::string> distributions;  ///< This one's id, then those of its ancestors.
  std::vector<DeviceFilter> device_filters;
  bool rusticl_enabled = false;
  std::string nvidia_kernel_version;
  std::string nvidia_library_version;
  Os os = Os::gnu_linux;
};

Survey survey_system(const System& system);

/// What `survey_system` chooses between, and what they share.
Survey survey_linux(const System& system);
Survey survey_windows(const System& system);
std::vector<DeviceFilter> device_filters_of(const System& system);

}  // namespace hostfit::client
