#include <algorithm>

#include "judging/candidates.hpp"
#include "table/checks.hpp"
#include "table/remedies.hpp"

namespace hostfit::engine {
namespace {

/// An upper bound covers all that starts with it: 535.104.05 is not above 535.
bool is_above(Version version, const Version& bound) {
  std::fill(version.parts.begin() + static_cast<std::ptrdiff_t>(bound.length), version.parts.end(),
            0);
  return version > bound;
}

/// The outcome for a device that gives no version, where `otherwise` is that of an absent one.
Outcome without_version(const Subject& subject, Outcome otherwise) {
  return subject.facts.missing == Presence::unknown ? Outcome::unknown : otherwise;
}

std::string have_version(const Setting& /*setting*/, const Subject& subject) {
  const std::optional<Version>& version = driver_version_for(subject);
  if (!version) return describe(subject.facts.no_figure(), units::number);
  // As the driver writes it, where it can be: 535.104.05 keeps its 0.
  const OpenclDevice* const opencl = subject.device->opencl;
  if (opencl != nullptr && Version::parse(opencl->driver_version) == version) {
    return opencl->driver_version;
  }
  const Gpu* const gpu = subject.device->gpu;
  const bool as_cuda_wrote =
      gpu != nullptr && gpu->cuda && Version::parse(gpu->cuda->driver_version) == version;
  return as_cuda_wrote ? gpu->cuda->driver_version : to_string(*version);
}

constexpr Check version_at_least{
    .level = Level::device,
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const std::optional<Version>& version = driver_version_for(subject);
          return version ? pass_if(*version >= setting.version)
                         : without_version(subject, Outcome::fail);
        },
    .need = [](const Setting& setting) { return "at least " + setting.text; },
    .have = have_version,
    .bound = Bound::least,
};

constexpr Check version_at_most{
    .level = Level::device,
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const std::optional<Version>& version = driver_version_for(subject);
          return version ? pass_if(!is_above(*version, setting.version))
                         : without_version(subject, Outcome::pass);
        },
    .need = [](const Setting& setting) { return "at most " + setting.text; },
    .have = have_version,
    .bound = Bound::most,
};

Outcome outside_range(const Setting& range, const Subject& subject) {
  const Setting* const devices = range.member(tags::device_name_regex);
  if (devices != nullptr && judge(*devices, subject) == Outcome::fail) return Outcome::pass;
  const std::optional<Version>& version = driver_version_for(subject);
  if (!version) return without_version(subject, Outcome::pass);
  const Setting* const from = range.member(tags::from);
  const Setting* const to = range.member(tags::to);
  return pass_if((from != nullptr && *version < from->version) ||
                 (to != nullptr && is_above(*version, to->version)));
}

std::string need_outside_range(const Setting& range) {
  const Setting* const from = range.member(tags::from);
  const Setting* const to = range.member(tags::to);
  std::string text;
  if (from == nullptr || to == nullptr) {
    text = from != nullptr ? "below " + from->text : "above " + to->text;
  } else {
    text = from->text == to->text ? "other than " + to->text
                                  : fmt::format("outside {} to {}", from->text, to->text);
  }
  if (const Setting* devices = range.member(tags::device_name_regex)) {
    text += fmt::format(" on a device that matches /{}/", devices->text);
  }
  if (const Setting* reason = range.member(tags::reason))
    text += fmt::format(" ({})", reason->text);
  return text;
}

constexpr auto driver_rows = std::to_array<Tag>({
    {.name = tags::min_driver_version,
     .type = Type::integer,
     .scope = Scope::gpu,
     .unit = &units::driver_number,
     .subject = "driver version",
     .check = at_least<&Device::driver_number>,
     .remedy = remedy::change_driver,
     .doc = "The least driver, as BOINC numbers it. Only NVIDIA cards and AMD cards with CAL have "
            "such a number, and NVIDIA's minor part stops at 99: prefer `min_driver`."},
    {.name = "max_driver_version",
     .type = Type::integer,
     .scope = Scope::gpu,
     .unit = &units::driver_number,
     .subject = "driver version",
     .check = at_most<&Device::driver_number>,
     .remedy = remedy::change_driver,
     .doc = "The greatest."},
    {.name = "min_driver",
     .type = Type::version,
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .subject = "driver version",
     .check = version_at_least,
     .remedy = remedy::change_driver,
     .doc = "The least driver version, for any vendor: the first dotted number in OpenCL's driver "
            "version. A class with `cuda`, or without `opencl`, reads CUDA's or CAL's where the "
            "card has one."},
    {.name = "max_driver",
     .type = Type::version,
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .subject = "driver version",
     .check = version_at_most,
     .remedy = remedy::change_driver,
     .doc = "The greatest. It covers all that starts with it: `535` admits 535.183.01."},
    {.name = tags::exclude_driver,
     .type = Type::record,
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .repeats = true,
     .subject = "driver version",
     .check = {Level::device, outside_range, need_outside_range, have_version},
     .remedy = remedy::change_driver,
     .doc = "Refuses a range of drivers. It holds `from`, `to` or both, and may hold a `reason`, "
            "and a `device_name_regex` that confines it to some devices."},
    {.name = tags::from,
     .type = Type::version,
     .origin = Origin::part,
     .doc = "The first version to refuse."},
    {.name = tags::to,
     .type = Type::version,
     .origin = Origin::part,
     .doc = "The last version to refuse, with all that starts with it."},
    {.name = tags::reason,
     .type = Type::text,
     .origin = Origin::part,
     .doc = "Shown to the volunteer who is refused."},
});

}  // namespace

std::span<const Tag> driver_tags() { return driver_rows; }

}  // namespace hostfit::engine
