#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/platforms.hpp"
#include "system/boinc.hpp"
#include "system/display_adapters.hpp"
#include "system/linux/containers.hpp"
#include "system/system.hpp"
#include "system/variables.hpp"

namespace hostfit::client {

/// What came of opening a device node for reading and writing.
enum class NodeAccess {
  granted,
  absent,
  denied_by_owner,   ///< Its owner, group and mode keep this user out.
  denied_by_policy,  ///< They let this user in, but SELinux or AppArmor does not.
  blocked,           ///< A container's or a service's list of devices leaves it out.
  failed,
};

struct DeviceNode {
  std::string path;
  NodeAccess access = NodeAccess::granted;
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
  std::string stem;   ///< Its file name up to ".so", whatever the version.
  std::string path;
  std::string usual_icd;  ///< Such as "nvidia.icd".
  bool registered_system_wide = false;
};

enum class Sandbox { none, container, service, flatpak, wsl };

/// A file that registers a driver with the loader.
struct IcdFile {
  std::string path;
  std::string library;  ///< Empty when the file cannot be read.
};

struct Distribution {
  std::vector<std::string> ids;  ///< This one's id, then those of its ancestors.
  std::string codename;          ///< Of the Debian or Ubuntu release that it is built on.
  bool is_image = false;         ///< Packages are not installed one by one, as on Silverblue.
  std::optional<Version> mesa;   ///< Of the installed OpenCL package, where dpkg tells it.
};

/// What the doctor knows of a machine beside what its drivers say.
struct Inspection {
  std::size_t machine_cpus = 0;  ///< Whatever limits this process is under.
  std::vector<Card> cards;
  std::vector<BoardGpu> board_gpus;
  std::vector<InstalledDriver> installed;
  bool has_loader = false;
  bool has_bare_cuda_name = false;  ///< libcuda.so, the only name that BOINC tries.
  std::string cuda_library;         ///< The path of libcuda.so.1.
  Sandbox sandbox = Sandbox::none;
  std::string confinement;  ///< Such as "SELinux domain boinc_t".
  Distribution distribution;
  Variables variables;
  std::vector<InstalledEngine> container_engines;
  std::string missing_dynamic_linker;
  BoincInspection boinc;
  std::string nvidia_kernel_version;
  std::string nvidia_library_version;
  Os os = Os::gnu_linux;
};

Inspection inspect_system(const System& system, BoincSearch search = BoincSearch::usual_places);

/// What `inspect_system` chooses between. The second step for Linux needs the inspection's other
/// parts.
Inspection inspect_windows(const System& system);
Inspection inspect_linux(const System& system);
void inspect_boinc_access(const System& system, Inspection& inspection);

std::vector<IcdFile> icd_files_in(const System& system, std::string_view folder);
/// Whether the file is there, and this user may not read it.
bool is_closed_file(const System& system, std::string_view path);

}  // namespace hostfit::client
