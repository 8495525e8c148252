#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lint/rules.hpp"
#include "support/text.hpp"
#include "table/nvidia_drivers.hpp"

namespace hostfit::engine {
namespace {

void no_host(Review& review, TagName tag, std::string_view cause, std::string fix) {
  review.error(review.line_of(tag), "no-host", fmt::format("{}, so no host can match", cause),
               std::move(fix));
}

bool is_above(const Setting& least, const Setting& most) {
  if (least.tag->type != Type::version) return least.number > most.number;
  return least.version > most.version && !least.text.starts_with(most.text + '.');
}

bool bounds_from_above(const Setting& most, const Setting& least) {
  return most.tag->check.bound == Bound::most && most.tag->subject == least.tag->subject &&
         most.tag->type == least.tag->type && says_something(most);
}

std::string quoted_tag(const Setting& setting) {
  return fmt::format("<{}> {}", setting.tag->shown(), setting.text);
}

/// `settings` must all hold at once, and `consequence` follows if they cannot.
void review_ranges(Review& review, const SettingList& settings, std::string_view consequence) {
  const auto report = [&](const Setting& least, const Setting& most, std::string_view effect) {
    review.error(
        least.line != 0 ? least.line : most.line, "min-above-max",
        fmt::format("{} is above {} ({}), so {}", quoted_tag(least), quoted_tag(most),
                    most.line != 0 ? fmt::format("line {}", most.line) : "inherited", effect),
        "swap or mend them");
  };
  for (const Setting* setting : settings.all()) {
    const Setting* const from = setting->member(tags::from);
    const Setting* const to = setting->member(tags::to);
    if (from != nullptr && to != nullptr && is_above(*from, *to)) {
      report(*from, *to, "no driver is excluded");
    }
    if (setting->tag->check.bound != Bound::least || !says_something(*setting)) continue;
    for (const Setting* most : settings.all()) {
      if (bounds_from_above(*most, *setting) && is_above(*setting, *most))
        report(*setting, *most, consequence);
    }
  }
}

void review_group(Review& review, const Setting& group) {
  if (group.tag->name == tags::all_of) {
    review_ranges(review, SettingList(group.members), "the group never holds");
  }
  for (const Setting& member : group.members) review_group(review, member);
}

void review_ruled_out(Review& review, const Setting& none_of) {
  for (const Setting& member : none_of.members) {
    const auto is_same = [&](const Setting* required) {
      return required->tag == member.tag && required->text == member.text &&
             required->members.empty();
    };
    if (std::ranges::none_of(review.settings.all(), is_same)) continue;
    review.error(member.line, "no-host",
                 fmt::format("the same <{}> is both required and ruled out, so no host can match",
                             member.tag->name),
                 "remove one of the two");
  }
}

void review_threads(Review& review) {
  const SettingList& settings = review.settings;
  if (review.target.is_gpu() || settings.has(tags::avg_ncpus)) return;
  const double least = settings.number(tags::min_ncpus);
  if (const Setting* most = settings.find(tags::max_threads)) {
    if (most->number < 1) {
      review.error(most->line, "threads", "<max_threads> is below 1, so a job gets no CPU",
                   "write the most threads that the app can use");
    }
    return;
  }
  if (std::ranges::count(review.definition.unread, &tag_named(tags::max_threads)) > 0) return;
  const bool tells =
      settings.has(tags::nthreads_cmdline) || contains(settings.text(tags::cmdline), "{ncpus}");
  const std::string fix = "add <max_threads> with the most threads that the app can use";
  if (tells && least > 1) {
    review.warn(
        review.line_of(tags::min_ncpus), "threads",
        fmt::format("without <max_threads> BOINC runs 1 thread, and hostfit {}", std::ceil(least)),
        fix);
    return;
  }
  for (const TagName tag : {tags::nthreads_cmdline, tags::mem_usage_per_cpu_mb, tags::min_ncpus}) {
    if (!settings.has(tag) || (tag.text == tags::min_ncpus && least <= 1)) continue;
    review.warn(
        review.line_of(tag), "threads",
        fmt::format("<{}> stands without <max_threads>, so the app runs 1 thread", tag.text), fix);
    return;
  }
}

void review_drivers(Review& review) {
  const Setting* const allowed = review.settings.find(tags::opencl_driver);
  std::vector<Driver> left = allowed != nullptr ? allowed->drivers : std::vector<Driver>{};
  bool all_excluded = false;
  for (const Setting* setting : review.settings.all()) {
    if (setting->tag->name != tags::exclude_opencl_driver) continue;
    const bool had_some = !left.empty();
    for (const Driver driver : setting->drivers) std::erase(left, driver);
    all_excluded = all_excluded || setting->drivers.empty() || (had_some && left.empty());
  }
  if (all_excluded) {
    no_host(review, tags::exclude_opencl_driver, "every driver that the class allows is excluded",
            "leave one");
  }
  if (!review.acts(tags::min_driver_version) ||
      review.settings.number(tags::min_driver_version) < 0)
    return;
  const std::string fix =
      "remove it, or use <min_driver>, which hostfit alone reads, with the driver's dotted version";
  const auto acts = [&](TagName tag) { return review.acts(tag); };
  const std::array for_cal{tags::cal, tags::need_ati_libs, tags::need_amd_libs,
                           tags::min_cal_target, tags::without_opencl};
  if (review.target.is_for(Vendor::amd) && std::ranges::none_of(for_cal, acts)) {
    review.warn(review.line_of(tags::min_driver_version), "driver-number",
                "<min_driver_version> reads CAL's version, which no current AMD card has: hostfit "
                "refuses those cards, and BOINC lets them all pass",
                fix);
  } else if (review.target.is_for(Vendor::intel) || review.target.is_for(Vendor::apple) ||
             (review.target.kind == Target::Kind::type_name && review.target.resource.empty())) {
    no_host(review, tags::min_driver_version,
            "this vendor's cards have no number for <min_driver_version> (BOINC skips the tag)",
            fix);
  }
}

/// Whether any card that the class's compute capabilities admit has a driver within `range`.
void review_generations(Review& review, Conditions conditions, const DriverRange& range) {
  const Unit& unit = units::compute_capability;
  const double least = review.settings.number(tags::min_nvidia_compcap);
  const double most = review.acts(tags::max_nvidia_compcap)
                          ? review.settings.number(tags::max_nvidia_compcap)
                          : unit.most;
  if (least > most || most < unit.least || (range.least && !may_exist(*range.least))) return;
  const nvidia::Generation* const first =
      nvidia::generation_of(unit.unpack(std::max(least, unit.least)));
  const std::span cards(first, nvidia::generation_of(unit.unpack(most)) + 1);
  const auto is_served = [&](const nvidia::Generation& each) {
    return some_driver_serves(each, conditions);
  };
  if (std::ranges::any_of(cards, is_served)) return;
  if (!range.least && !range.most) return;
  const bool too_new = range.most && driver_at(range.most->place).parts[0] < first->first_line;
  const DriverEnd& end = too_new || !range.least ? *range.most : *range.least;
  const nvidia::Generation& nearest = too_new ? cards.front() : cards.back();
  review.error(
      review.line_of(too_new ? tags::min_nvidia_compcap : tags::max_nvidia_compcap), "no-host",
      fmt::format(
          "the class's {} cards, of the {} generation, {} that {} allows, so no host can match",
          too_new ? "oldest" : "newest", nearest.name,
          too_new ? "came after every driver" : "were dropped before any driver",
          quoted_tag(*end.setting)),
      "loosen that bound, or the one on the compute capability");
}

/// CUDA versions, drivers and compute capabilities each limit the others.
void review_nvidia(Review& review) {
  if (!review.target.is_for(Vendor::nvidia) || review.acts(tags::opencl_driver)) return;
  std::vector<const Setting*> conditions = review.settings.all();
  // A number in the wrong unit has been reported, and would only contradict the others.
  std::erase_if(conditions, [&](const Setting* each) {
    const Unit& unit = *each->tag->unit;
    const bool is_odd =
        unit.is_version() && (each->number < unit.least || each->number > unit.most);
    return is_odd || !why_inert(*each, review.settings, review.target).empty();
  });
  const DriverRange range = drivers_within(conditions);
  if (range.is_empty()) {
    const Setting& least = *range.least->setting;
    const Setting& most = *range.most->setting;
    if (bounds_from_above(most, least) || !may_exist(*range.least)) return;
    review.error(
        std::max(least.line, most.line), "no-host",
        fmt::format(
            "{} takes NVIDIA's driver {} or later, which {} rules out, so no host can match",
            quoted_tag(least), range.least->version, quoted_tag(most)),
        "loosen one of the two");
    return;
  }
  review_generations(review, conditions, range);
}

void review_contradictions(Review& review) {
  const SettingList& settings = review.settings;
  if (review.acts(tags::without_opencl) && review.target.opencl) {
    no_host(review, tags::without_opencl, "the class asks for OpenCL and for its absence",
            "remove one");
  }
  if (settings.number(tags::min_ncpus) > Settings{}.max_ncpus) {
    review.warn(
        review.line_of(tags::min_ncpus), "no-host",
        "no host can match unless <max_ncpus> in config.xml is raised from its default of 64",
        "raise it, or ask for fewer CPUs");
  }
  const bool android =
      settings.has(tags::min_android_version) || settings.has(tags::max_android_version);
  for (const TagName tag : {tags::wsl, tags::virtualbox}) {
    if (android && settings.has(tag)) {
      no_host(review, tag, fmt::format("Android has no <{}/>", tag.text), "remove one of the two");
    }
  }
  if (review.acts(tags::docker) && review.target.is_gpu() && !settings.has(tags::cuda) &&
      !review.target.opencl && !review.target.is_for(Vendor::apple)) {
    review.warn(review.line_of(tags::docker), "no-host",
                "on Windows no host can match a GPU class with <docker/> that names no interface",
                "add <cuda/> or <opencl/>");
  }
  if (review.acts(tags::wsl) && review.acts(tags::min_libc_version)) {
    review.add(review.file.for_boinc ? Severity::error : Severity::warning,
               review.line_of(tags::min_libc_version), "boinc-differs",
               "BOINC refuses every Windows host when <min_libc_version> stands beside <wsl/>",
               "remove it if BOINC's scheduler reads this file");
  }
  if (settings.number(tags::infeasible_random) == 1) {
    no_host(review, tags::infeasible_random, "every request is refused at random",
            "write a share below 1");
  }
}

void review_scales(Review& review) {
  for (const TagName tag : {tags::projected_flops_scale, tags::gpu_peak_flops_scale}) {
    const Setting* const scale = review.settings.find(tag);
    if (scale == nullptr || scale->number > 0) continue;
    if (!why_inert(*scale, review.settings, review.target).empty()) continue;
    review.error(scale->line, "no-host", "a version that projects no speed is never chosen",
                 fmt::format("make <{}> positive", tag.text));
  }
}

void review_name(Review& review) {
  const std::string& name = review.definition.name;
  if (name.empty() || review.is_parent) return;
  const std::string_view guessed = resource_guessed_from(name);
  const std::string_view resource = review.target.resource;
  // BOINC has no word for other coprocessors, so no name could do better.
  if (guessed == resource || (resource.empty() && guessed == cpu_resource)) return;
  const std::string_view used = resource.empty() ? "another coprocessor" : resource;
  review.warn(
      review.line_of(tags::name), "misleading-name",
      fmt::format("BOINC's tools take the name {} to mean the resource {}, but the class uses {}",
                  in_quotes(name), guessed, used),
      resource == cpu_resource || resource.empty()
          ? "choose a name without cuda, nvidia, ati, amd, intel_gpu or apple_gpu in it"
          : fmt::format("choose a name that holds {} and no other vendor's word", resource));
}

}  // namespace

void review_class(Review& review) {
  review_ranges(review, review.settings, "no host can match");
  for (const Setting* setting : review.settings.all()) {
    review_group(review, *setting);
    if (setting->tag->name == tags::none_of) review_ruled_out(review, *setting);
  }
  if (!review.is_parent) review_threads(review);
  review_drivers(review);
  review_nvidia(review);
  review_contradictions(review);
  review_cpu_families(review);
  review_pairings(review);
  review_scales(review);
  review_name(review);
}

}  // namespace hostfit::engine
