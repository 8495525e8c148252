#include <fmt/format.h>

#include <algorithm>

#include "facts/feature_reports.hpp"
#include "judging/candidates.hpp"
#include "table/checks.hpp"
#include "table/remedies.hpp"

// What a build's files need. Unlike a class's conditions, these pass a host that does not tell.
namespace hostfit::engine {
namespace {

/// The text of a setting is what the build needs, in words. `lacks` tells whether the host is known
/// to fall short, and `instead` ends the sentence "this build needs …, and".
template <Level level, bool (*lacks)(const Setting&, const Subject&),
          std::string (*instead)(const Subject&), Bound bound = Bound::none>
inline constexpr Check build_needs{
    .level = level,
    .judge = [](const Setting& setting, const Subject& s) { return pass_if(!lacks(setting, s)); },
    .need = [](const Setting& setting) { return setting.text; },
    .have = [](const Setting& setting, const Subject& subject) -> std::string {
      if (!lacks(setting, subject)) return "not known to be missing";
      return fmt::format("this build needs {}, and {}", setting.text, instead(subject));
    },
    .bound = bound,
    .is_sentence = true,
};

bool lacks_whole_file(const Setting& /*setting*/, const Subject& /*subject*/) { return true; }
std::string file_instead(const Subject& /*subject*/) { return "the project's is empty or cut off"; }

bool lacks_machine(const Setting& setting, const Subject& subject) {
  const auto runs = [&](const std::string& platform) {
    return std::ranges::any_of(setting.members, [&](const Setting& image) {
      return platform_fit(image.text, platform) != PlatformFit::never;
    });
  };
  const std::vector<std::string>& platforms = subject.facts.host->platforms;
  return !platforms.empty() && std::ranges::none_of(platforms, runs);
}

std::string machine_instead(const Subject& subject) {
  return fmt::format("the host runs {}", fmt::join(subject.facts.host->platforms, ", "));
}

bool has_glibc(const Facts& facts) { return facts.libc.known() && facts.libc.value >= 200; }

/// Such a host names no version of its C library, or musl's own, which starts with 1.
bool has_only_musl(const Facts& facts) {
  if (facts.libc.known()) return !has_glibc(facts);
  const std::vector<std::string>& platforms = facts.host->platforms;
  return (!platforms.empty() && platforms.front().ends_with("musl")) ||
         facts.os_name.view.ends_with("Alpine") || facts.os_version.view.starts_with("Alpine");
}

/// glibc 2.26 and later do not start on a kernel before 3.2.
bool has_kernel_too_old_for(double glibc, const Facts& facts) {
  return glibc >= 226 && facts.os == Os::gnu_linux && facts.os_number.known() &&
         facts.os_number.value < 30200;
}

bool lacks_glibc(const Setting& setting, const Subject& subject) {
  const Facts& facts = subject.facts;
  if (has_glibc(facts)) return facts.libc.value < setting.number;
  return facts.os == Os::android || has_only_musl(facts) ||
         has_kernel_too_old_for(setting.number, facts);
}

bool lacks_musl(const Setting& /*setting*/, const Subject& subject) {
  const auto is_musl = [](const std::string& platform) { return platform.ends_with("musl"); };
  return has_glibc(subject.facts) && std::ranges::none_of(subject.facts.host->platforms, is_musl);
}

std::string glibc_instead(const Subject& subject) {
  const Facts& facts = subject.facts;
  if (has_glibc(facts))
    return "the host has " + to_string(units::libc_version.unpack(facts.libc.value));
  if (facts.os == Os::android) return "the host has Android's C library";
  return has_only_musl(facts) ? "the host has musl" : "the host's kernel is too old to run that";
}

std::string musl_instead(const Subject& /*subject*/) { return "the host has glibc"; }

std::string upgrade_glibc(const Setting& setting, Change& change) {
  return has_glibc(change.subject.facts) ? remedy::update_libc(setting, change) : "";
}

bool lacks_windows(const Setting& setting, const Subject& subject) {
  const Facts& facts = subject.facts;
  if (facts.os != Os::windows || !facts.os_number.known()) return false;
  // Windows tells a client that was built before it, as those before 7.6 were, that it is 8 or 8.1.
  const bool may_be_later = facts.os_number.value >= 602e6 && facts.client_version.known() &&
                            facts.client_version.value < 70600;
  return facts.os_number.value < setting.number && !may_be_later;
}

std::string windows_instead(const Subject& subject) {
  const Unit kernel{.weights = {1e8, 1e6, 100}};
  return "the host has " + windows_title(kernel.unpack(subject.facts.os_number.value));
}

bool lacks_macos(const Setting& setting, const Subject& subject) {
  const Facts& facts = subject.facts;
  return facts.os == Os::macos && facts.os_number.known() && facts.os_number.value < setting.number;
}

std::string macos_instead(const Subject& subject) {
  const auto darwin =
      static_cast<std::uint32_t>(std::min(subject.facts.os_number.value / 1e4, 1e3));
  return "the host has " + macos_with_kernel(darwin);
}

/// The members are the name that a survey is asked, and the build's platform. A survey looks only
/// among the libraries of the host's own platform.
bool lacks_library(const Setting& setting, const Subject& subject) {
  const Host& host = *subject.facts.host;
  const auto report =
      std::ranges::find(host.libraries, setting.members[0].text, &LibraryReport::name);
  return report != host.libraries.end() && !report->found && !host.platforms.empty() &&
         host.platforms.front() == setting.members[1].text;
}

std::string library_instead(const Subject& /*subject*/) {
  return "the survey did not find it on the host";
}

std::string install_library(const Setting& setting, Change& change) {
  for (LibraryReport& library : change.host.libraries) {
    if (library.name == setting.members[0].text) library.found = true;
  }
  return fmt::format("install {} and restart BOINC", setting.text);
}

bool lacks_cpu_feature(const Setting& setting, const Subject& subject) {
  if (subject.facts.features.has(setting.feature)) return false;
  if (setting.feature_report != nullptr) {
    return is_known_to_lack(subject.facts, *setting.feature_report);
  }
  // One that version.xml names, such as an ARM feature. Linux lists every one.
  const Facts& facts = subject.facts;
  return facts.os == Os::gnu_linux && facts.features_known && !facts.host->cpu.features.empty();
}

std::string feature_instead(const Subject& /*subject*/) { return "the host's CPU lacks it"; }

bool lacks_nvidia_driver(const Setting& /*setting*/, const Subject& subject) {
  return would_list(*subject.facts.host, true, false) &&
         std::ranges::count(gpus_of(subject.facts), Vendor::nvidia, &Device::vendor) == 0;
}

std::string driver_instead(const Subject& /*subject*/) { return "the host reports no NVIDIA GPU"; }

bool lacks_opencl(const Setting& /*setting*/, const Subject& subject) {
  return subject.device->has_opencl.outcome == Outcome::fail;
}

bool lacks_cuda(const Setting& /*setting*/, const Subject& subject) {
  return subject.device->vendor == Vendor::nvidia && subject.device->cuda.outcome == Outcome::fail;
}

std::string interface_instead(const Subject& /*subject*/) {
  return "no driver offers it for the card";
}

bool lacks_cuda_version(const Setting& setting, const Subject& subject) {
  const Figure& offered = subject.device->cuda_version;
  return offered.known() && offered.value > 0 && offered.value < setting.number;
}

std::string cuda_version_instead(const Subject& subject) {
  return "the host's offers " +
         to_string(units::cuda_version.unpack(subject.device->cuda_version.value));
}

Version capability_of_card(const Device& card) {
  return units::compute_capability.unpack(card.compute_capability.value);
}

/// Whether the card suits a code of the build that `counts`.
bool suits_any(const Setting& setting, const Device& card, bool (*counts)(const CudaCode&)) {
  const Version capability = capability_of_card(card);
  return std::ranges::any_of(setting.cuda_codes, [&](const CudaCode& code) {
    return counts(code) && code.suits(capability);
  });
}

bool lacks_cuda_code(const Setting& setting, const Subject& subject) {
  const Figure& capability = subject.device->compute_capability;
  return capability.known() && capability.value >= 100 &&
         !suits_any(setting, *subject.device, [](const CudaCode&) { return true; });
}

std::string capability_instead(const Subject& subject) {
  return "the card has " + to_string(capability_of_card(*subject.device));
}

bool lacks_ptx_compiler(const Setting& setting, const Subject& subject) {
  return lacks_cuda_version(setting, subject) &&
         !suits_any(setting, *subject.device, [](const CudaCode& code) { return !code.is_ptx; }) &&
         suits_any(setting, *subject.device, [](const CudaCode& code) { return code.is_ptx; });
}

bool lacks_amd_code(const Setting& setting, const Subject& subject) {
  const Figure& chip = subject.device->gfx_target;
  return chip.known() && std::ranges::none_of(setting.amd_codes, [&](const AmdCode& code) {
           return code.suits({static_cast<std::uint32_t>(chip.value)});
         });
}

std::string chip_instead(const Subject& subject) {
  return "the card is " + units::gfx_target.show(subject.device->gfx_target.value);
}

constexpr Tag build_row(TagName name, Check check, Remedy remedy = nullptr,
                        const Unit* unit = &units::number, std::string_view hardware = {}) {
  return {.name = name,
          .origin = Origin::implied,
          .unit = unit,
          .subject = "the build's need",
          .check = check,
          .remedy = remedy,
          .hardware = hardware};
}

constexpr auto build = std::to_array<Tag>({
    build_row(tags::build_file, build_needs<Level::host, lacks_whole_file, file_instead>),
    build_row(tags::build_machine, build_needs<Level::host, lacks_machine, machine_instead>),
    build_row(tags::build_glibc, build_needs<Level::host, lacks_glibc, glibc_instead, Bound::least>,
              upgrade_glibc, &units::libc_version),
    build_row(tags::build_musl, build_needs<Level::host, lacks_musl, musl_instead>),
    build_row(tags::build_windows,
              build_needs<Level::host, lacks_windows, windows_instead, Bound::least>,
              remedy::update_kernel, &units::os_version),
    build_row(tags::build_macos, build_needs<Level::host, lacks_macos, macos_instead, Bound::least>,
              remedy::update_kernel, &units::os_version),
    build_row(tags::build_cpu_feature, build_needs<Level::host, lacks_cpu_feature, feature_instead>,
              nullptr, &units::number, "{need}"),
    build_row(tags::build_library, build_needs<Level::host, lacks_library, library_instead>,
              install_library),
    build_row(tags::build_nvidia_driver,
              build_needs<Level::host, lacks_nvidia_driver, driver_instead>),
    build_row(tags::build_opencl, build_needs<Level::device, lacks_opencl, interface_instead>,
              remedy::install_opencl),
    build_row(tags::build_cuda, build_needs<Level::device, lacks_cuda, interface_instead>,
              remedy::install_cuda),
    build_row(tags::build_cuda_code,
              build_needs<Level::device, lacks_cuda_code, capability_instead>, nullptr,
              &units::number, "{need}"),
    build_row(tags::build_cuda_version,
              build_needs<Level::device, lacks_cuda_version, cuda_version_instead, Bound::least>,
              remedy::change_driver, &units::cuda_version),
    build_row(tags::build_ptx,
              build_needs<Level::device, lacks_ptx_compiler, cuda_version_instead, Bound::least>,
              remedy::change_driver, &units::cuda_version),
    build_row(tags::build_amd_code, build_needs<Level::device, lacks_amd_code, chip_instead>,
              nullptr, &units::number, "{need}"),
});

}  // namespace

std::span<const Tag> build_tags() { return build; }

}  // namespace hostfit::engine
