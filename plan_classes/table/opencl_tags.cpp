#include <algorithm>

#include "table/checks.hpp"
#include "table/remedies.hpp"

namespace hostfit::engine {
namespace {

constexpr Check driver_works{
    .level = Level::device,
    .judge =
        [](const Setting&, const Subject& subject) {
          const Device& device = *subject.device;
          const bool hidden = device.opencl != nullptr && device.opencl->hidden;
          return hidden && !subject.context.isolates_driver ? Outcome::fail : device.works.outcome;
        },
    .need = [](const Setting&) -> std::string { return "no failed test"; },
    .have = [](const Setting&, const Subject& subject) -> std::string {
      const OpenclDevice* const opencl = subject.device->opencl;
      if (opencl != nullptr && opencl->verified == false && opencl->failed_step) {
        return fmt::format("failing its proof at {} ({})", to_string(*opencl->failed_step),
                           printable(opencl->error));
      }
      if (opencl != nullptr && opencl->hidden && !subject.context.isolates_driver) {
        return "hidden by another driver from apps that load them all";
      }
      return describe(subject.device->works);
    },
    .need_is_obvious = true,
};

std::string driver_list(const Setting& setting, std::string_view last_separator) {
  std::string list;
  for (const Driver& driver : setting.drivers) {
    if (!list.empty()) list += &driver == &setting.drivers.back() ? last_separator : ", ";
    list += to_string(driver);
  }
  return list;
}

/// BOINC's event log names a driver only through a card's maker and the end of its OpenCL line.
bool is_driver_unsaid(const Subject& subject) {
  const OpenclDevice* const opencl = subject.device->opencl;
  return subject.facts.host->whole_lists && subject.device->driver == Driver::other &&
         (opencl == nullptr || (opencl->vendor.empty() && opencl->platform_vendor.empty()));
}

/// An empty list is "any".
template <bool wanted>
constexpr Check driver_among{
    .level = Level::device,
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const auto& drivers = setting.drivers;
          if (!drivers.empty() && is_driver_unsaid(subject)) return Outcome::unknown;
          const bool listed = std::ranges::find(drivers, subject.device->driver) != drivers.end();
          return pass_if((listed || drivers.empty()) == wanted);
        },
    .need = [](const Setting& setting) -> std::string {
      if (setting.drivers.empty()) return wanted ? "any" : "none";
      return wanted ? driver_list(setting, " or ") : "other than " + driver_list(setting, " and ");
    },
    .have = [](const Setting&, const Subject& subject) -> std::string {
      if (is_driver_unsaid(subject)) return never_reported;
      return std::string(to_string(subject.device->driver));
    },
};

Trait extension(const Setting& setting, const Subject& subject) {
  const OpenclDevice* const opencl = subject.device->opencl;
  if (opencl == nullptr || opencl->extensions.empty()) return subject.facts.no_trait("missing");
  return contains_word(opencl->extensions, setting.text) ? Trait::has("present")
                                                         : Trait::lacks("missing");
}

Trait proof(const Device& device, const Subject& subject) {
  if (device.opencl != nullptr && device.opencl->verified) {
    return *device.opencl->verified ? Trait::has("passed") : Trait::lacks("failed");
  }
  return subject.facts.missing_own == Presence::unknown ? Trait::unknown()
                                                        : Trait::lacks("not yet tried");
}

constexpr auto opencl_rows = std::to_array<Tag>({
    {.name = tags::opencl,
     .subject = "OpenCL",
     .check = present<&Device::has_opencl>,
     .remedy = remedy::install_opencl,
     .doc = "The app runs on OpenCL: on the class's GPU, or else on the CPU. One driver must pass "
            "all the conditions, and one that failed its proof never does."},
    {.name = tags::working_driver,
     .origin = Origin::implied,
     .shown_as = tags::opencl,
     .subject = "the OpenCL driver",
     .check = driver_works,
     .remedy = remedy::mend_driver},
    {.name = tags::opencl_driver,
     .type = Type::drivers,
     .origin = Origin::hostfit,
     .needs = tags::opencl,
     .subject = "the OpenCL driver's maker",
     .check = driver_among<true>,
     .remedy = remedy::install_opencl,
     .doc = "Only these drivers."},
    {.name = tags::exclude_opencl_driver,
     .type = Type::drivers,
     .origin = Origin::hostfit,
     .needs = tags::opencl,
     .repeats = true,
     .subject = "the OpenCL driver's maker",
     .check = driver_among<false>,
     .remedy = remedy::install_opencl,
     .doc = "None of these drivers."},
    {.name = tags::prefer_opencl_driver,
     .type = Type::drivers,
     .origin = Origin::hostfit,
     .needs = tags::opencl,
     .doc = "Of the drivers that pass, these come first, in this order, whatever their speed."},
    {.name = tags::min_opencl_version,
     .type = Type::integer,
     .needs = tags::opencl,
     .unit = &units::opencl_version,
     .subject = "OpenCL version",
     .check = at_least<&Device::opencl_version>,
     .remedy = remedy::update_opencl,
     .doc = "The least OpenCL version, which is the lower of the platform's and the device's."},
    {.name = tags::max_opencl_version,
     .type = Type::integer,
     .needs = tags::opencl,
     .unit = &units::opencl_version,
     .subject = "OpenCL version",
     .check = at_most<&Device::opencl_version>,
     .doc = "The greatest."},
    {.name = "min_opencl_driver_revision",
     .type = Type::integer,
     .needs = tags::opencl,
     .unit = &units::opencl_revision,
     .subject = "OpenCL driver revision",
     .check = at_least<&Device::opencl_revision>,
     .remedy = remedy::change_revision,
     .doc = "The least number in the brackets of `OpenCL 1.2 AMD-APP (1800.11)`."},
    {.name = "max_opencl_driver_revision",
     .type = Type::integer,
     .needs = tags::opencl,
     .unit = &units::opencl_revision,
     .subject = "OpenCL driver revision",
     .check = at_most<&Device::opencl_revision>,
     .remedy = remedy::change_revision,
     .doc = "The greatest."},
    {.name = "double_precision_fp",
     .needs = tags::opencl,
     .subject = "double precision",
     .check = present<&Device::double_precision>,
     .hardware = "double precision",
     .doc = "The device has double precision."},
    {.name = "opencl_extension",
     .type = Type::text,
     .origin = Origin::hostfit,
     .needs = tags::opencl,
     .repeats = true,
     .subject = "OpenCL extension {}",
     .check = found_by<Level::device, extension>,
     .doc = "The device has this extension, such as `cl_khr_fp16`."},
    {.name = "require_proof",
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .subject = "proof by a test kernel",
     .check = present<proof>,
     .remedy = remedy::prove,
     .doc = "A kernel ran on the device and gave the right result. Only hostfit's client and its "
            "survey prove."},
    {.name = "min_measured_flops",
     .type = Type::real,
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .unit = &units::flops,
     .subject = "measured speed",
     .check = at_least<&Device::measured_flops>,
     .hardware = "a measured speed of {need}",
     .doc = "The least single-precision speed that hostfit's client measured on the device. A "
            "speed that was measured beside other work, as a survey's is, always passes."},
    {.name = "min_compute_units",
     .type = Type::integer,
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .unit = &units::cpus,
     .subject = "the number of compute units",
     .check = at_least<&Device::compute_units>,
     .hardware = "{need} compute units",
     .doc = "The least number of compute units, as the device's maker counts them. On NVIDIA's "
            "cards they are the multiprocessors."},
    {.name = tags::device_name_regex,
     .type = Type::regex,
     .origin = Origin::hostfit,
     .scope = Scope::gpu_or_opencl,
     .subject = "device name",
     .check = matches<&Device::name>,
     .doc = "Found in the device's name."},
});

}  // namespace

std::span<const Tag> opencl_tags() { return opencl_rows; }

}  // namespace hostfit::engine
