#include "system/linux/board_gpus.hpp"

#include <fmt/core.h>

#include <array>

namespace hostfit::client {
namespace {

constexpr std::string_view driver_folders = "/sys/bus/platform/drivers";

struct KernelDriver {
  std::string_view name;
  std::string_view gpu;
  BoardOpencl opencl;
  std::string_view mesa_driver;
  std::string_view own_node;  ///< For a driver that has no render node.
};

constexpr auto kernel_drivers = std::to_array<KernelDriver>({
    {"panfrost", "Mali", BoardOpencl::rusticl, "panfrost"},
    {"panthor", "Mali", BoardOpencl::rusticl, "panfrost"},
    {"mali", "Mali", BoardOpencl::board_makers, "", "/dev/mali0"},
    {"lima", "Mali-400 series", BoardOpencl::none},
    {"mali-utgard", "Mali-400 series", BoardOpencl::none},
    {"v3d", "VideoCore", BoardOpencl::rusticl, "v3d"},
    {"vc4_v3d", "VideoCore IV", BoardOpencl::none},
    {"adreno", "Adreno", BoardOpencl::rusticl, "freedreno"},
    {"kgsl-3d", "Adreno", BoardOpencl::board_makers, "", "/dev/kgsl-3d0"},
    {"galcore", "Vivante", BoardOpencl::board_makers, "", "/dev/galcore"},
    {"asahi", "Apple", BoardOpencl::rusticl, "asahi"},
    {"gk20a", "Tegra", BoardOpencl::cuda_instead},
});

/// Beside its controls, a driver's folder has a link to each device that it has taken.
std::optional<std::string> device_folder(const System& system, std::string_view driver) {
  const std::string folder = fmt::format("{}/{}", driver_folders, driver);
  for (const std::string& name : system.list(folder)) {
    std::string entry = fmt::format("{}/{}", folder, name);
    if (system.exists(entry + "/driver")) return entry;
  }
  return std::nullopt;
}

}  // namespace

std::vector<BoardGpu> find_board_gpus(const System& system) {
  std::vector<BoardGpu> gpus;
  for (const KernelDriver& driver : kernel_drivers) {
    const std::optional<std::string> device = device_folder(system, driver.name);
    if (!device) continue;
    BoardGpu gpu{.family = std::string(driver.gpu),
                 .opencl = driver.opencl,
                 .mesa_driver = std::string(driver.mesa_driver)};
    gpu.card.adapter.kernel_driver = driver.name;
    if (!driver.own_node.empty()) gpu.card.nodes.push_back({std::string(driver.own_node)});
    for (const std::string& node : system.list(*device + "/drm")) {
      if (node.starts_with("renderD")) gpu.card.nodes.push_back({"/dev/dri/" + node});
    }
    gpus.push_back(std::move(gpu));
  }
  return gpus;
}

}  // namespace hostfit::client
