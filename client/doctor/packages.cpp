#include "doctor/packages.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace hostfit::client {
namespace {

struct Package {
  Software software;
  std::string_view systems;  ///< Codenames of releases, or ids of distributions.
  std::string_view command;  ///< Empty where no package will do.
  std::string_view advice;   ///< In place of the general advice.
};

constexpr std::string_view backported_mesa =
    "sudo apt install -t bookworm-backports mesa-opencl-icd";

constexpr auto packages = std::to_array<Package>({
    {Software::loader, "debian", "sudo apt install ocl-icd-libopencl1"},
    {Software::loader, "fedora", "sudo dnf install ocl-icd"},
    {Software::loader, "arch", "sudo pacman -S ocl-icd"},

    {Software::nvidia_driver, "ubuntu", "sudo ubuntu-drivers install"},
    {Software::nvidia_driver, "debian",
     "sudo apt install linux-headers-generic nvidia-driver nvidia-opencl-icd libcuda1",
     "Install NVIDIA's driver with its OpenCL part. Debian's needs contrib, non-free and "
     "non-free-firmware in apt's sources. A card from the GeForce RTX 50 series on needs NVIDIA's "
     "own packages instead."},
    {Software::nvidia_driver, "arch", "sudo pacman -S nvidia-open opencl-nvidia",
     "Install NVIDIA's driver with its OpenCL part. A kernel other than Arch's usual one needs "
     "nvidia-open-dkms and its own headers in place of nvidia-open."},

    {Software::amd_driver, "bookworm", backported_mesa,
     "Debian 12's own Mesa is too old for this card. Add bookworm-backports to apt's sources and "
     "install Mesa from there, or install AMD's ROCm OpenCL runtime."},
    {Software::amd_driver, "buster bullseye focal jammy", "",
     "Install AMD's ROCm OpenCL runtime, or move to a later release: this one's Mesa lacks "
     "Rusticl."},
    {Software::amd_driver, "debian", "sudo apt install mesa-opencl-icd"},
    {Software::amd_driver, "rhel"},
    {Software::amd_driver, "fedora", "sudo dnf install rocm-opencl"},
    {Software::amd_driver, "arch", "sudo pacman -S rocm-opencl-runtime"},

    {Software::intel_driver, "trixie", "sudo apt install mesa-opencl-icd",
     "Debian 13 lacks Intel's compute runtime. Install Mesa's Rusticl, or Intel's own packages."},
    {Software::intel_driver, "debian", "sudo apt install intel-opencl-icd"},
    {Software::intel_driver, "rhel"},
    {Software::intel_driver, "fedora", "sudo dnf install intel-compute-runtime"},
    {Software::intel_driver, "arch", "sudo pacman -S intel-compute-runtime"},

    {Software::mesa_driver, "bookworm", backported_mesa,
     "For GPU work, add bookworm-backports to apt's sources, and install Mesa from there."},
    {Software::mesa_driver, "buster bullseye focal jammy rhel"},
    {Software::mesa_driver, "debian", "sudo apt install mesa-opencl-icd"},
    {Software::mesa_driver, "fedora", "sudo dnf install mesa-libOpenCL"},
    {Software::mesa_driver, "arch", "sudo pacman -S opencl-mesa"},

    {Software::cpu_driver, "debian", "sudo apt install pocl-opencl-icd"},
    {Software::cpu_driver, "rhel"},
    {Software::cpu_driver, "fedora", "sudo dnf install pocl"},
    {Software::cpu_driver, "arch", "sudo pacman -S pocl"},

    {Software::linker, "debian", "sudo apt install binutils"},
    {Software::linker, "fedora", "sudo dnf install binutils"},
    {Software::linker, "arch", "sudo pacman -S binutils"},
});

std::string_view general_advice_for(Software software) {
  switch (software) {
    case Software::loader:
      return "Install an OpenCL ICD loader, such as ocl-icd.";
    case Software::nvidia_driver:
      return "Install NVIDIA's driver with its OpenCL part.";
    case Software::amd_driver:
      return "Install AMD's ROCm OpenCL runtime, or the OpenCL drivers of Mesa 23.1 or later.";
    case Software::intel_driver:
      return "Install Intel's compute runtime.";
    case Software::mesa_driver:
      return "For GPU work, install the OpenCL drivers of a recent Mesa.";
    case Software::linker:
      return "Install GNU binutils, which holds the linker.";
    case Software::cpu_driver:
      break;
  }
  return "For OpenCL work on the CPU, install PoCL or, on x86, Intel's CPU runtime.";
}

}  // namespace

Software gpu_driver_of(Vendor vendor) {
  if (vendor == Vendor::nvidia) return Software::nvidia_driver;
  return vendor == Vendor::amd ? Software::amd_driver : Software::intel_driver;
}

Remedy how_to_install(Software software, const Distribution& distribution) {
  Remedy remedy{std::string(general_advice_for(software))};
  if (distribution.is_image) return remedy;
  std::vector<std::string> names{distribution.codename};
  names.insert(names.end(), distribution.ids.begin(), distribution.ids.end());
  for (const std::string& name : names) {
    const auto* package = std::ranges::find_if(packages, [&](const Package& row) {
      return row.software == software && !name.empty() && contains_word(row.systems, name);
    });
    if (package == packages.end()) continue;
    if (!package->advice.empty()) remedy.advice = package->advice;
    remedy.command = package->command;
    break;
  }
  return remedy;
}

std::optional<Version> mesa_version_of(const Distribution& distribution) {
  if (!distribution.mesa && distribution.codename == "bookworm") return Version::of(22, 3);
  return distribution.mesa;
}

}  // namespace hostfit::client
