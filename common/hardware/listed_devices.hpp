#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hostfit/common/host.hpp"

namespace hostfit {

/// A device that claims to be a CPU and something else, as Oclgrind's does, is a CPU.
enum class DeviceKind { cpu, gpu, accelerator, custom };

/// One entry of one platform's device list, with its figures as the driver gave them.
struct ListedDevice {
  DeviceKind kind = DeviceKind::gpu;
  std::size_t platform = 0;  ///< Any number that the devices of one platform, alone, share.
  OpenclDevice device;
  std::string board_name;  ///< AMD's drivers name the chip, and give the product's name apart.
  std::optional<Bytes> free_memory;
};

enum class Omission {
  software_renderer,  ///< A graphics driver that runs on the CPU, and very slowly.
  emulator,
  cannot_run_kernels,  ///< A custom device, which has fixed functions only.
  repeated,            ///< The same driver lists it on an earlier platform too.
};

struct LeftOutDevice {
  OpenclDevice device;
  Omission why = Omission::repeated;
};

/// Why a device gets no work, whatever else the machine has.
std::optional<Omission> omission_of(const ListedDevice& listed);

/// The same for a device that claims to be a GPU, from its names alone.
std::optional<Omission> omission_by_name(const OpenclDevice& device);

/// Mesa and Microsoft's layer over Direct3D list theirs as a GPU in some releases, and as the CPU
/// in others.
bool is_software_renderer(const OpenclDevice& device);

/// Fills `host.opencl_cpu_prop` and `host.gpus` from all platforms' devices. A card that several
/// drivers offer, or that `host.gpus` already holds, becomes one GPU with its best driver first.
/// Peaks are worked out, and impossible figures dropped with a line in `host.remarks`.
std::vector<LeftOutDevice> add_opencl_devices(Host& host, std::vector<ListedDevice> devices);

}  // namespace hostfit
