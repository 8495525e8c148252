#include <algorithm>

#include "compiling/plan_class.hpp"
#include "table/checks.hpp"
#include "table/remedies.hpp"

namespace hostfit::engine {
namespace {

/// The setting's number says whether the class is for 64-bit platforms.
constexpr Check platform_width{
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const std::string_view platform = subject.facts.first_platform;
          if (platform.empty() && subject.facts.missing == Presence::unknown) {
            return Outcome::unknown;
          }
          return pass_if(contains(platform, "64") == (setting.number != 0));
        },
    .need = [](const Setting& setting) -> std::string {
      return setting.number != 0 ? "a 64-bit one" : "a 32-bit one";
    },
    .have =
        [](const Setting&, const Subject& subject) {
          const std::string_view platform = subject.facts.first_platform;
          return platform.empty() ? "unknown" : printable(platform);
        },
};

/// The setting's number says whether the class has `cuda`.
Trait gpu_in_wsl(const Setting& setting, const Subject& subject) {
  if (is_unsaid(subject.facts.os_name, subject)) return Trait::unknown();
  // Here alone, BOINC takes the name in any letter case.
  if (!contains_any_case(subject.facts.os_name.view, boinc_word_for(Os::windows))) {
    return Trait::has("not needed outside Windows");
  }
  const Target& target = subject.plan_class.target;
  const std::string_view name = target.kind == Target::Kind::vendor
                                    ? to_string(target.vendor)
                                    : subject.device->type_name.view;
  const bool cuda = setting.number != 0;
  const bool offered = std::ranges::any_of(subject.facts.wsl_gpus, [&](const WslGpu* gpu) {
    return gpu->name == name && ((cuda && gpu->has_cuda) || (target.opencl && gpu->has_opencl));
  });
  return offered ? Trait::has("present") : subject.facts.no_virtualisation("missing");
}

constexpr auto virtualisation_rows = std::to_array<Tag>({
    {.name = tags::virtualbox,
     .subject = "VirtualBox",
     .check = present<&Facts::virtualbox>,
     .remedy = remedy::install_virtualbox,
     .doc = "VirtualBox is installed and usable, and the client is 7.0 or later."},
    {.name = tags::is64bit,
     .needs = tags::virtualbox,
     .doc =
         "The host's first platform is a 64-bit one. Without this flag it must be a 32-bit one."},
    {.name = tags::platform_width,
     .origin = Origin::implied,
     .shown_as = tags::is64bit,
     .subject = "the first platform",
     .check = platform_width},
    {.name = tags::min_vbox_version,
     .type = Type::integer,
     .needs = tags::virtualbox,
     .unit = &units::program_version,
     .subject = "VirtualBox version",
     .check = at_least<&Facts::virtualbox_version>,
     .remedy = remedy::install_virtualbox,
     .doc = "The least version of VirtualBox."},
    {.name = "max_vbox_version",
     .type = Type::integer,
     .needs = tags::virtualbox,
     .unit = &units::program_version,
     .subject = "VirtualBox version",
     .check = at_most<&Facts::virtualbox_version>,
     .remedy = remedy::install_virtualbox,
     .doc = "The greatest."},
    {.name = "exclude_vbox_version",
     .type = Type::integer,
     .needs = tags::virtualbox,
     .repeats = true,
     .unit = &units::program_version,
     .subject = "VirtualBox version",
     .check = other_than<&Facts::virtualbox_version>,
     .remedy = remedy::install_virtualbox,
     .doc = "A version to refuse."},
    {.name = tags::vm_accel_required,
     .needs = tags::virtualbox,
     .subject = "hardware virtualisation (VT-x or AMD-V)",
     .check = present<&Facts::vm_acceleration>,
     .remedy = remedy::enable_acceleration,
     .doc = "The CPU has VT-x or AMD-V, and it is turned on."},
    {.name = tags::wsl,
     .subject = "WSL",
     .check = present<&Facts::wsl>,
     .remedy = remedy::install_wsl,
     .doc = "The host has a WSL distro that the volunteer allows."},
    {.name = tags::wsl_libc,
     .type = Type::integer,
     .origin = Origin::implied,
     .shown_as = tags::min_libc_version,
     .unit = &units::libc_version,
     .subject = "the newest libc in an allowed WSL distro",
     .check = at_least<&Facts::wsl_libc>,
     .remedy = remedy::install_wsl},
    {.name = tags::docker,
     .subject = "Docker or Podman",
     .check = present<&Facts::docker>,
     .remedy = remedy::install_docker,
     .doc = "Docker or Podman is installed and allowed; on Windows, in an allowed WSL distro, "
            "where a GPU class also needs its GPU with `cuda` or `opencl`."},
    {.name = tags::docker_in_boinc_distro,
     .origin = Origin::implied,
     .shown_as = tags::docker,
     .subject = "Docker or Podman",
     .check = present<&Facts::docker_through_boinc_distro>,
     .remedy = remedy::install_docker},
    {.name = tags::min_boinc_wsl_distro_version,
     .type = Type::integer,
     .needs = tags::docker,
     .subject = "the version of BOINC's WSL distro, allowed and with Docker,",
     .check = at_least<&Facts::boinc_distro_version>,
     .remedy = remedy::install_boinc_distro,
     .doc = "On Windows, Docker must be in BOINC's own distro, at this version or a later one."},
    {.name = tags::gpu_in_wsl,
     .origin = Origin::implied,
     .shown_as = tags::docker,
     .subject = "access to the GPU from WSL",
     .check = found_by<Level::device, gpu_in_wsl>},
});

}  // namespace

std::span<const Tag> virtualisation_tags() { return virtualisation_rows; }

}  // namespace hostfit::engine
