#include <algorithm>

#include "compiling/plan_class.hpp"
#include "judging/candidates.hpp"
#include "table/checks.hpp"
#include "table/remedies.hpp"

// Which device a class runs on, and conditions on GPUs.
namespace hostfit::engine {
namespace {

bool is_unused_candidate(const Gpu& gpu, const Target& target) {
  return gpu.unused && (target.kind == Target::Kind::vendor
                            ? gpu.vendor == target.vendor
                            : target.is_gpu() && boinc_type_of(gpu) == target.type);
}

std::string use_ignored_gpu(const Setting& /*setting*/, Change& change) {
  std::string step;
  for (Gpu& gpu : change.host.gpus) {
    if (!is_unused_candidate(gpu, change.subject.plan_class.target)) continue;
    gpu.unused = false;
    step =
        "remove the entry in BOINC's cc_config.xml that ignores or excludes the card, and "
        "restart BOINC";
  }
  return step;
}

Trait any_device(const Setting& /*setting*/, const Subject& subject) {
  const Target& target = subject.plan_class.target;
  const auto is_unused = [&](const Gpu& gpu) { return is_unused_candidate(gpu, target); };
  switch (has_candidate(target, subject.facts)) {
    case Outcome::pass:
      return Trait::has("present");
    case Outcome::fail:
      if (!target.is_gpu() && may_hide_cpu_drivers(*subject.facts.host)) {
        return Trait::lacks("missing or unreported: BOINC's client reports none after a restart");
      }
      return Trait::lacks(std::ranges::any_of(subject.facts.host->gpus, is_unused)
                              ? "there, but BOINC does not use it"
                              : "missing");
    case Outcome::unknown:
      break;
  }
  return Trait::unknown();
}

Figure memory(const Device& device, const Subject& subject) {
  return memory_of(device, subject.plan_class.target);
}

template <bool CalFacts::* found>
Trait libraries(const Device& device, const Subject& subject) {
  const std::optional<CalFacts>& cal = device.gpu->cal;
  return cal && (*cal).*found ? Trait::has("present") : subject.facts.no_trait("missing");
}

Trait no_opencl(const Device& device) {
  if (device.has_opencl.outcome == Outcome::unknown) return Trait::unknown();
  return device.has_opencl.outcome == Outcome::pass ? Trait::lacks("missing: this one has OpenCL")
                                                    : Trait::has("present");
}

constexpr Check cal_version_reads = [] {
  Check check = present<&Device::cal_version_reads>;
  check.need = [](const Setting&) -> std::string { return "readable, if the card has CAL"; };
  return check;
}();

std::string need_gfx_target(const Setting& setting) {
  std::string list;
  for (const GfxTarget& target : setting.gfx_targets) {
    if (!list.empty()) list += &target == &setting.gfx_targets.back() ? " or " : ", ";
    list += to_string(target);
  }
  return list;
}

constexpr Check gfx_target_among{
    .level = Level::device,
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const Figure& figure = subject.device->gfx_target;
          const GfxTarget own{static_cast<std::uint32_t>(figure.value)};
          return weigh(figure, std::ranges::count(setting.gfx_targets, own) > 0);
        },
    .need = need_gfx_target,
    .have = have_figure<&Device::gfx_target>,
    .has_figure = has_figure<&Device::gfx_target>,
};

constexpr auto device_choice = std::to_array<Tag>({
    {.name = tags::gpu_type,
     .type = Type::text,
     .doc = "`nvidia`, `amd` (or `ati`), `intel`, `apple`, or another coprocessor's exact type. "
            "Without it or the next tag, the class is for the CPU."},
    {.name = tags::gpu_type_regex,
     .type = Type::regex,
     .doc = "Picks the first coprocessor in whose type it is found, unless `gpu_type` names a "
            "vendor. The vendors' types are `NVIDIA`, `ATI`, `intel_gpu` and `apple_gpu`."},
    {.name = tags::any_gpu,
     .origin = Origin::implied,
     .shown_as = tags::gpu_type,
     .subject = "{}",
     .check = found_by<Level::host, any_device>,
     .remedy = use_ignored_gpu},
    {.name = tags::any_gpu_by_regex,
     .origin = Origin::implied,
     .shown_as = tags::gpu_type_regex,
     .subject = "a coprocessor whose type matches /{}/",
     .check = found_by<Level::host, any_device>},
    {.name = tags::any_cpu_driver,
     .origin = Origin::implied,
     .shown_as = tags::opencl,
     .subject = "an OpenCL driver for the CPU",
     .check = found_by<Level::host, any_device>,
     .remedy = remedy::install_opencl},
});

constexpr auto gpu = std::to_array<Tag>({
    {.name = tags::cuda,
     .scope = Scope::nvidia,
     .subject = "CUDA",
     .check = present<&Device::cuda>,
     .remedy = remedy::install_cuda,
     .doc = "The card has CUDA."},
    {.name = tags::min_nvidia_compcap,
     .type = Type::integer,
     .scope = Scope::nvidia,
     .unit = &units::compute_capability,
     .subject = "compute capability",
     .check = at_least<&Device::compute_capability>,
     .hardware = "a compute capability of {need}",
     .doc = "The least compute capability."},
    {.name = tags::max_nvidia_compcap,
     .type = Type::integer,
     .scope = Scope::nvidia,
     .unit = &units::compute_capability,
     .subject = "compute capability",
     .check = at_most<&Device::compute_capability>,
     .hardware = "a compute capability of {need}",
     .doc = "The greatest."},
    {.name = tags::min_cuda_version,
     .type = Type::integer,
     .scope = Scope::nvidia,
     .needs = tags::cuda,
     .unit = &units::cuda_version,
     .subject = "CUDA version",
     .check = at_least<&Device::cuda_version>,
     .remedy = remedy::change_driver,
     .doc = "The least CUDA version that the driver offers."},
    {.name = "max_cuda_version",
     .type = Type::integer,
     .scope = Scope::nvidia,
     .needs = tags::cuda,
     .unit = &units::cuda_version,
     .subject = "CUDA version",
     .check = at_most<&Device::cuda_version>,
     .remedy = remedy::change_driver,
     .doc = "The greatest."},
    {.name = tags::cal,
     .scope = Scope::amd,
     .subject = "CAL",
     .check = present<&Device::cal>,
     .doc = "The card has CAL, AMD's interface before OpenCL."},
    {.name = tags::readable_cal_version,
     .origin = Origin::implied,
     .shown_as = tags::gpu_type,
     .subject = "the CAL version",
     .check = cal_version_reads},
    {.name = tags::need_ati_libs,
     .scope = Scope::amd,
     .subject = "CAL's `ati` library",
     .check = present<libraries<&CalFacts::ati_libraries>>,
     .doc = "CAL's libraries are there under their `ati` names."},
    {.name = tags::need_amd_libs,
     .scope = Scope::amd,
     .subject = "CAL's `amd` library",
     .check = present<libraries<&CalFacts::amd_libraries>>,
     .doc = "They are there under their `amd` names. Ignored beside `need_ati_libs`."},
    {.name = tags::min_cal_target,
     .type = Type::integer,
     .scope = Scope::amd,
     .subject = "CAL target",
     .check = at_least<&Device::cal_target>,
     .hardware = "a CAL target of {need}",
     .doc = "The least number that CAL gives the chip."},
    {.name = "max_cal_target",
     .type = Type::integer,
     .scope = Scope::amd,
     .subject = "CAL target",
     .check = at_most<&Device::cal_target>,
     .hardware = "a CAL target of {need}",
     .doc = "The greatest."},
    {.name = "gfx_target",
     .type = Type::gfx_targets,
     .origin = Origin::hostfit,
     .scope = Scope::amd,
     .unit = &units::gfx_target,
     .subject = "the gfx target",
     .check = gfx_target_among,
     .hardware = "the target {need}",
     .doc = "The chip is one of those that a ROCm or HIP program was compiled for."},
    {.name = tags::without_opencl,
     .scope = Scope::amd,
     .subject = "a card without OpenCL",
     .check = present<no_opencl>,
     .doc = "The card lacks OpenCL."},
    {.name = tags::min_metal_support,
     .type = Type::integer,
     .scope = Scope::apple,
     .subject = "Metal support level",
     .check = at_least<&Device::metal_level>,
     .doc = "The least level of Metal."},
    {.name = tags::min_gpu_ram_mb,
     .type = Type::real,
     .scope = Scope::gpu,
     .unit = &units::mebibytes,
     .subject = "GPU memory",
     .check = at_least<memory>,
     .hardware = "{need} of memory",
     .doc = "The least memory on the card. Also what a job uses, unless `gpu_ram_used_mb` says."},
    {.name = tags::min_gpu_free_ram_mb,
     .type = Type::real,
     .origin = Origin::hostfit,
     .scope = Scope::gpu,
     .unit = &units::mebibytes,
     .subject = "free GPU memory",
     .check = at_least<&Device::free_memory>,
     .remedy = remedy::free_gpu_memory,
     .hardware = "{need} of free memory",
     .doc = "The least memory that was free when the client looked; all of it, if it cannot tell."},
    {.name = tags::job_fits_card,
     .type = Type::real,
     .origin = Origin::implied,
     .shown_as = tags::ngpus,
     .unit = &units::mebibytes,
     .subject = "GPU memory",
     .check = at_least<memory>,
     .hardware = "{need} of memory"},
    {.name = "min_gpu_peak_flops",
     .type = Type::real,
     .scope = Scope::gpu,
     .unit = &units::flops,
     .subject = "GPU peak speed",
     .check = at_least<&Device::peak_flops>,
     .hardware = "a peak speed of {need}",
     .doc = "The least peak speed of one card."},
    {.name = "max_gpu_peak_flops",
     .type = Type::real,
     .scope = Scope::gpu,
     .unit = &units::flops,
     .subject = "GPU peak speed",
     .check = at_most<&Device::peak_flops>,
     .hardware = "a peak speed of {need}",
     .doc = "The greatest."},
});

}  // namespace

std::span<const Tag> device_choice_tags() { return device_choice; }
std::span<const Tag> gpu_tags() { return gpu; }

}  // namespace hostfit::engine
