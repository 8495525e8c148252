#include "hardware/nvidia.hpp"

#include <array>

#include "support/text.hpp"

namespace hostfit::nvidia {
namespace {

constexpr LastDriver last_340{340, Version::of(340, 108), Version::of(342, 1)};
constexpr LastDriver last_390{390, Version::of(390, 157), Version::of(391, 35)};
constexpr LastDriver last_470{470, Version::of(470, 256, 2), Version::of(475, 14)};
// This line still gets security fixes, so its end is not known.
constexpr LastDriver last_580{580, Version::of(580, 999), Version::of(582, 99)};

constexpr Version opencl_1_1 = Version::of(1, 1);
constexpr Version opencl_3_0 = Version::of(3, 0);

constexpr auto all_generations = std::to_array<Generation>({
    {Version::of(1, 0), "Tesla", "the GeForce 8 series", 8, 169, last_340, opencl_1_1},
    {Version::of(2, 0), "Fermi", "the GeForce 400 series", 32, 195, last_390, opencl_1_1},
    {Version::of(2, 1), "Fermi", "the GeForce GTX 460", 48, 256, last_390, opencl_1_1},
    {Version::of(3, 0), "Kepler", "the GeForce GTX 600 series", 192, 295, last_470, opencl_3_0},
    {Version::of(3, 5), "Kepler", "the GeForce GTX 780", 192, 319, last_470, opencl_3_0},
    {Version::of(5, 0), "Maxwell", "the GeForce GTX 750", 128, 334, last_580, opencl_3_0},
    {Version::of(5, 2), "Maxwell", "the GeForce GTX 900 series", 128, 343, last_580, opencl_3_0},
    {Version::of(6, 0), "Pascal", "the Tesla P100", 64, 361, last_580, opencl_3_0},
    {Version::of(6, 1), "Pascal", "the GeForce 10 series", 128, 367, last_580, opencl_3_0},
    {Version::of(7, 0), "Volta", "the Titan V", 64, 384, last_580, opencl_3_0},
    {Version::of(7, 5), "Turing", "the GeForce 16 and 20 series", 64, 410, {}, opencl_3_0},
    {Version::of(8, 0), "Ampere", "the A100", 64, 450, {}, opencl_3_0},
    {Version::of(8, 6), "Ampere", "the GeForce 30 series", 128, 455, {}, opencl_3_0},
    {Version::of(8, 9), "Ada", "the GeForce 40 series", 128, 520, {}, opencl_3_0},
    {Version::of(9, 0), "Hopper", "the H100", 128, 520, {}, opencl_3_0},
    {Version::of(10, 0), "Blackwell", "the B200", 128, 570, {}, opencl_3_0},
    {Version::of(12, 0), "Blackwell", "the GeForce 50 series", 128, 570, {}, opencl_3_0},
});

constexpr auto all_cuda_releases = std::to_array<CudaRelease>({
    {Version::of(1, 1), 169},  {Version::of(2, 0), 177},  {Version::of(2, 1), 180},
    {Version::of(2, 2), 185},  {Version::of(2, 3), 190},  {Version::of(3, 0), 195},
    {Version::of(3, 1), 256},  {Version::of(3, 2), 260},  {Version::of(4, 0), 270},
    {Version::of(4, 1), 285},  {Version::of(4, 2), 295},  {Version::of(5, 0), 304},
    {Version::of(5, 5), 319},  {Version::of(6, 0), 331},  {Version::of(6, 5), 340},
    {Version::of(7, 0), 346},  {Version::of(7, 5), 352},  {Version::of(8, 0), 367},
    {Version::of(9, 0), 384},  {Version::of(9, 1), 387},  {Version::of(9, 2), 396},
    {Version::of(10, 0), 410}, {Version::of(10, 1), 418}, {Version::of(10, 2), 440},
    {Version::of(11, 0), 450}, {Version::of(11, 1), 455}, {Version::of(11, 2), 460},
    {Version::of(11, 3), 465}, {Version::of(11, 4), 470}, {Version::of(11, 5), 495},
    {Version::of(11, 6), 510}, {Version::of(11, 7), 515}, {Version::of(11, 8), 520},
    {Version::of(12, 0), 525}, {Version::of(12, 1), 530}, {Version::of(12, 2), 535},
    {Version::of(12, 3), 545}, {Version::of(12, 4), 550}, {Version::of(12, 5), 555},
    {Version::of(12, 6), 560}, {Version::of(12, 7), 565}, {Version::of(12, 8), 570},
    {Version::of(12, 9), 575}, {Version::of(13, 0), 580}, {Version::of(13, 1), 590},
    {Version::of(13, 2), 595},
});

struct PciIds {
  std::uint32_t first;
  std::uint32_t last;
  Version capability;  ///< The generation's first; 0 for cards that cannot compute.
};

/// The first range that holds an id decides.
constexpr auto legacy_pci_ids = std::to_array<PciIds>({
    {0x0190, 0x019f, Version::of(1, 0)},
    {0x0000, 0x03ff, {}},
    {0x0530, 0x053f, {}},
    {0x07e0, 0x07ef, {}},
    {0x06c0, 0x06df, Version::of(2, 0)},
    {0x0400, 0x0cbf, Version::of(1, 0)},
    {0x10c0, 0x10df, Version::of(1, 0)},
    {0x0fc0, 0x103f, Version::of(3, 0)},
    {0x1180, 0x11ff, Version::of(3, 0)},
    {0x1280, 0x12bf, Version::of(3, 0)},
    {0x0dc0, 0x127f, Version::of(2, 0)},
    {0x1340, 0x1dff, Version::of(5, 0)},
});

const PciIds* pci_range_of(std::uint32_t id) {
  const auto* const found = std::ranges::find_if(
      legacy_pci_ids, [&](const PciIds& each) { return id >= each.first && id <= each.last; });
  return found == legacy_pci_ids.end() ? nullptr : found;
}

/// GeForce cards whose name holds `sign`.
struct Model {
  std::string_view sign;
  Version capability;
  std::uint32_t first_line = 0;  ///< Where it came later than its generation.
};

/// The first row that fits decides. The GT 600 and 700 series mix generations, and are left out.
constexpr auto geforce_models = std::to_array<Model>({
    {"RTX 505", Version::of(12, 0), 580},
    {"RTX 506", Version::of(12, 0), 575},
    {"RTX 50", Version::of(12, 0)},
    {"RTX 4080 SUPER", Version::of(8, 9), 550},
    {"RTX 4070 SUPER", Version::of(8, 9), 550},
    {"RTX 4070 Ti SUPER", Version::of(8, 9), 550},
    {"RTX 409", Version::of(8, 9)},
    {"RTX 408", Version::of(8, 9), 525},
    {"RTX 407", Version::of(8, 9), 530},
    {"RTX 40", Version::of(8, 9), 535},
    {"RTX 3090 Ti", Version::of(8, 6), 510},
    {"RTX 3080 Ti", Version::of(8, 6), 470},
    {"RTX 3070 Ti", Version::of(8, 6), 470},
    {"RTX 305", Version::of(8, 6), 510},
    {"RTX 306", Version::of(8, 6), 465},
    {"RTX 30", Version::of(8, 6)},
    {"RTX 2050", Version::of(8, 6), 510},
    {"RTX 2060 SUPER", Version::of(7, 5), 435},
    {"RTX 2070 SUPER", Version::of(7, 5), 435},
    {"RTX 2080 SUPER", Version::of(7, 5), 435},
    {"RTX 206", Version::of(7, 5), 418},
    {"RTX 20", Version::of(7, 5)},
    {"GTX 163", Version::of(7, 5), 520},
    {"GTX 16", Version::of(7, 5), 440},
    {"GT 1030", Version::of(6, 1), 384},
    {"GTX 1070 Ti", Version::of(6, 1), 387},
    {"GTX 1080 Ti", Version::of(6, 1), 381},
    {"GTX 105", Version::of(6, 1), 375},
    {"GTX 10", Version::of(6, 1)},
    {"GTX 950M", Version::of(5, 0), 352},
    {"GTX 960M", Version::of(5, 0), 352},
    {"GTX 9", Version::of(5, 2), 355},
    {"GTX 750", Version::of(5, 0)},
    {"GTX 76", Version::of(3, 0), 319},
    {"GTX 77", Version::of(3, 0), 319},
    {"GTX 78", Version::of(3, 0), 331},
    {"GTX 65", Version::of(3, 0), 304},
    {"GTX 66", Version::of(3, 0), 304},
    {"GTX 68", Version::of(3, 0)},
    {"GTX 69", Version::of(3, 0)},
    {"GTX 5", Version::of(2, 0), 270},
    {"GTX 4", Version::of(2, 0), 256},
    {"GTS 4", Version::of(2, 1), 260},
    {"GT 5", Version::of(2, 1), 275},
    {"GT 43", Version::of(2, 1), 260},
    {"GT 44", Version::of(2, 1), 270},
    {"GTX 2", Version::of(1, 3), 185},
    {"GT 2", Version::of(1, 2), 195},
});

const Model* model_named(std::string_view name) {
  // "Quadro RTX 4000" is no card of the GeForce 40 series.
  if (!contains_any_case(name, "GeForce")) return nullptr;
  const auto* const found = std::ranges::find_if(
      geforce_models, [&](const Model& each) { return contains_any_case(name, each.sign); });
  return found == geforce_models.end() ? nullptr : found;
}

}  // namespace

std::span<const Generation> generations() { return all_generations; }

const Generation* generation_of(const Version& capability) {
  const auto* const next =
      std::ranges::upper_bound(all_generations, capability, {}, &Generation::capability);
  return next == all_generations.begin() ? nullptr : next - 1;
}

const Generation* legacy_generation_of_pci_id(std::uint32_t device_id) {
  const PciIds* const range = pci_range_of(device_id);
  return range != nullptr ? generation_of(range->capability) : nullptr;
}

bool is_pci_id_before_cuda(std::uint32_t device_id) {
  const PciIds* const range = pci_range_of(device_id);
  return range != nullptr && generation_of(range->capability) == nullptr;
}

std::optional<Version> capability_of_name(std::string_view name) {
  const Model* const model = model_named(name);
  return model != nullptr ? std::optional(model->capability) : std::nullopt;
}

std::uint32_t first_line_for(const Generation& generation, std::string_view name) {
  const Model* const model = model_named(name);
  return std::max(generation.first_line, model != nullptr ? model->first_line : 0);
}

bool is_on_jetson(const Version& capability) {
  constexpr std::array boards{Version::of(3, 2), Version::of(5, 3), Version::of(6, 2),
                              Version::of(7, 2), Version::of(8, 7), Version::of(10, 1),
                              Version::of(11, 0)};
  return std::ranges::find(boards, capability) != boards.end();
}

std::span<const CudaRelease> cuda_releases() { return all_cuda_releases; }

std::optional<std::uint32_t> least_line_for_cuda(const Version& cuda) {
  const auto* const found =
      std::ranges::lower_bound(all_cuda_releases, cuda, {}, &CudaRelease::cuda);
  return found == all_cuda_releases.end() ? std::nullopt : std::optional(found->first_line);
}

std::optional<Version> cuda_of_driver(const Version& driver) {
  const auto* const next =
      std::ranges::upper_bound(all_cuda_releases, driver.parts[0], {}, &CudaRelease::first_line);
  return next == all_cuda_releases.begin() ? std::nullopt : std::optional((next - 1)->cuda);
}

std::optional<Version> opencl_of_driver(const Version& driver, const Generation& generation) {
  const std::uint32_t line = driver.parts[0];
  if (line < 195) return std::nullopt;
  const Version offered = line >= 465   ? opencl_3_0
                          : line >= 352 ? Version::of(1, 2)
                          : line >= 280 ? opencl_1_1
                                        : Version::of(1, 0);
  return std::min(offered, generation.opencl);
}

}  // namespace hostfit::nvidia
