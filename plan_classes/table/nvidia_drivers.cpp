#include "table/nvidia_drivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "hardware/believed.hpp"
#include "judging/candidates.hpp"
#include "support/text.hpp"
#include "table/other_drivers.hpp"

namespace hostfit::engine {
namespace {

constexpr std::int64_t part_size = 10'000;

/// Parts that were not written count as `missing`.
std::int64_t place_of(const Version& version, std::int64_t missing = 0) {
  std::int64_t place = 0;
  for (std::size_t at = 0; at < 3; ++at) {
    const std::int64_t part = at < version.length ? version.parts[at] : missing;
    place = place * part_size + std::min(part, part_size - 1);
  }
  return place;
}

std::int64_t last_place_of(const Version& version) { return place_of(version, part_size - 1); }

DriverEnd from_line(std::uint32_t line, std::string note) {
  return {place_of(Version::of(line)), std::to_string(line), false, std::move(note)};
}

DriverEnd before_line(std::uint32_t line, std::string note) {
  return {place_of(Version::of(line)) - 1, std::to_string(line), true, std::move(note)};
}

std::uint32_t newest_line() { return nvidia::cuda_releases().back().first_line; }

/// The end of a bound on a version that drivers offer more of as they go on.
DriverEnd end_for_offer(const Setting& setting, std::string_view name, auto offered_by) {
  const Unit& unit = *setting.tag->unit;
  const bool is_least = setting.tag->check.bound == Bound::least;
  const Version bound = unit.unpack(setting.number + (is_least ? unit.weights[1] - 1 : 0));
  std::string note = fmt::format(" (for {} {})", name, to_string(bound));
  const std::span<const nvidia::CudaRelease> releases = nvidia::cuda_releases();
  const auto first = std::ranges::find_if(releases, [&](const nvidia::CudaRelease& each) {
    return is_least ? offered_by(each) >= bound : offered_by(each) > bound;
  });
  if (first != releases.end()) {
    return (is_least ? from_line : before_line)(first->first_line, std::move(note));
  }
  // The next minor version is sure to come with a later line. Of more than that nothing is known.
  if (is_least && &unit == &units::cuda_version &&
      bound.parts[0] == offered_by(releases.back()).parts[0]) {
    return {last_place_of(Version::of(newest_line())) + 1, std::to_string(newest_line()), true,
            fmt::format(" that offers {} {}", name, to_string(bound))};
  }
  return from_line(part_size - 1, std::move(note));
}

std::optional<DriverEnd> end_for(const Setting& setting) {
  const Tag& tag = *setting.tag;
  const bool is_least = tag.check.bound == Bound::least;
  if (tag.check.bound == Bound::none) return std::nullopt;
  if (tag.type == Type::version) {
    return DriverEnd{(is_least ? place_of(setting.version) : last_place_of(setting.version)),
                     setting.text};
  }
  if (setting.number <= 0) return std::nullopt;
  if (tag.unit == &units::driver_number) {
    Version driver = tag.unit->unpack(setting.number);
    if (!is_least && driver.parts[1] == 99) driver.length = 1;  // BOINC's 535.99 is any later 535.
    return DriverEnd{
        is_least ? place_of(driver) : last_place_of(driver),
        driver.length == 1 ? to_string(driver) : fmt::format("{:.2f}", setting.number / 100)};
  }
  if (tag.unit == &units::cuda_version) {
    return end_for_offer(setting, "CUDA", [](const auto& release) { return release.cuda; });
  }
  // An old card stays within an upper bound on OpenCL with any driver.
  if (tag.unit != &units::opencl_version || !is_least) return std::nullopt;
  return end_for_offer(setting, "OpenCL", [](const nvidia::CudaRelease& release) {
    return nvidia::opencl_of_driver(Version::of(release.first_line), nvidia::generations().back())
        .value_or(Version{});
  });
}

void raise_least(DriverRange& range, DriverEnd end) {
  if (!range.least || end.place > range.least->place) range.least = std::move(end);
}

void lower_most(DriverRange& range, DriverEnd end) {
  if (!range.most || end.place < range.most->place) range.most = std::move(end);
}

void end_at(DriverRange& range, const nvidia::LastDriver& last, Os os, std::string_view whose) {
  const Version& driver = os == Os::windows ? last.on_windows : last.on_linux;
  std::string series = fmt::format("the {} series", last.line);
  if (driver.parts[0] != last.line)
    series += fmt::format(" (up to {} on Windows)", driver.parts[0]);
  lower_most(range, {last_place_of(driver), std::move(series), false,
                     fmt::format(", which is the last for {}", whose)});
}

bool is_notebook_kepler(const nvidia::Generation& generation, std::string_view name) {
  return generation.capability.parts[0] == 3 && (name.ends_with('M') || name.ends_with("MX"));
}

std::optional<Version> capability_of(const Device& card) {
  const std::optional<Version> capability = believed_capability(*card.gpu);
  return capability ? capability : nvidia::capability_of_name(card.name.view);
}

/// Narrows the range to the drivers that are sure to run the card. False when none is known to.
bool keep_card(DriverRange& range, const Device& card, Os os, std::string_view whose) {
  const std::optional<Version> installed = installed_driver(card);
  if (const nvidia::Generation* generation = generation_of(card)) {
    std::uint32_t first = nvidia::first_line_for(*generation, card.name.view);
    if (installed) first = std::min(first, installed->parts[0]);
    raise_least(range, from_line(first, fmt::format(", which is the first for {}", whose)));
    if (generation->last) end_at(range, *generation->last, os, whose);
    if (os == Os::windows && is_notebook_kepler(*generation, card.name.view)) {
      end_at(range, nvidia::last_for_notebook_kepler, os, whose);
    }
    return true;
  }
  if (!installed) return false;
  // The card may be the newest or the oldest of those that its present driver runs.
  raise_least(range, from_line(installed->parts[0], {}));
  for (const nvidia::Generation& each : nvidia::generations()) {
    if (each.last && last_place_of(each.last->on_windows) >= place_of(*installed)) {
      end_at(range, *each.last, os, fmt::format("some cards, perhaps for {}", whose));
    }
  }
  return true;
}

/// Narrows the range to the drivers that can be installed on the system. False when none can.
bool keep_system(DriverRange& range, const Facts& machine) {
  const Os os = machine.os;
  if (!takes_drivers(machine)) return false;
  if (traits_of_platform(machine.first_platform).bits == 32) {
    end_at(range, nvidia::last_for_32_bit_systems, os, "32-bit systems");
  }
  if (os != Os::windows || !machine.os_number.known()) return true;
  if (machine.os_number.value < windows_7_number) {
    end_at(range, nvidia::last_for_windows_xp_and_vista, os, "this Windows");
  } else if (machine.os_number.value < windows_10_number) {
    end_at(range, nvidia::last_for_windows_7_and_8, os, "this Windows");
  }
  return true;
}

/// The same for the system and all of its NVIDIA cards together.
bool keep_machine(DriverRange& range, const Facts& machine) {
  for (const Device& card : gpus_of(machine)) {
    if (card.vendor != Vendor::nvidia || !card.first_of_gpu) continue;
    const std::optional<Version> capability = capability_of(card);
    if (capability && nvidia::is_on_jetson(*capability)) return false;
    keep_card(range, card, machine.os, "the " + in_quotes(card.name.view));
  }
  return keep_system(range, machine) && !range.is_empty();
}

bool offers_the_opencl(const nvidia::Generation& generation, Conditions conditions) {
  return std::ranges::none_of(conditions, [&](const Setting* each) {
    return each->tag->unit == &units::opencl_version && each->tag->check.bound == Bound::least &&
           each->tag->unit->unpack(each->number) > generation.opencl;
  });
}

/// Cuts what an `<exclude_driver>` refuses out of the ranges, which stay in order.
std::vector<DriverRange> without(const std::vector<DriverRange>& ranges, const Setting& excluded) {
  std::vector<DriverRange> left;
  for (const DriverRange& range : ranges) {
    if (const Setting* from = excluded.member(tags::from)) {
      lower_most(left.emplace_back(range), {place_of(from->version) - 1, from->text, true});
    }
    if (const Setting* to = excluded.member(tags::to)) {
      raise_least(left.emplace_back(range), {last_place_of(to->version) + 1, to->text, true});
    }
  }
  std::erase_if(left, [](const DriverRange& range) { return range.is_empty(); });
  return left;
}

std::vector<DriverRange> without_exclusions(const DriverRange& range, Conditions conditions,
                                            const Subject& subject) {
  std::vector<DriverRange> ranges{range};
  for (const Setting* condition : conditions) {
    if (condition->tag->name != tags::exclude_driver) continue;
    const Setting* const devices = condition->member(tags::device_name_regex);
    const Setting* const from = condition->member(tags::from);
    const Setting* const to = condition->member(tags::to);
    if (devices != nullptr && judge(*devices, subject) == Outcome::fail) continue;
    if (from != nullptr && to != nullptr && place_of(from->version) > last_place_of(to->version)) {
      continue;
    }
    ranges = without(ranges, *condition);
  }
  return ranges;
}

/// "driver 525.60 or later, but none after the 580 series, which is the last for this card".
std::string range_words(const DriverEnd& start, const std::optional<DriverEnd>& end, bool upwards) {
  const std::string_view on = upwards ? "later" : "earlier";
  const std::string_view note = start.setting != nullptr ? start.note : std::string_view();
  std::string words = start.is_outside
                          ? fmt::format("a driver {} than {}{}", on, start.version, note)
                          : fmt::format("driver {} or {}{}", start.version, on, note);
  if (!end) return words;
  const std::string_view limit = end->is_outside ? (upwards ? "earlier than" : "later than")
                                                 : (upwards ? "none after" : "none before");
  return fmt::format("{}, but {} {}{}", words, limit, end->version, end->note);
}

/// It has no lower end when the condition sets none, or one that no driver has reached.
DriverRange drivers_new_enough_for(const Setting& condition) {
  DriverRange range{.least = drivers_within(std::array{&condition}).least};
  const Setting* const to = condition.member(tags::to);
  if (to != nullptr && condition.member(tags::from) == nullptr)
    raise_least(range, {last_place_of(to->version) + 1});
  return range.least && may_exist(*range.least) ? range : DriverRange();
}

}  // namespace

Version driver_at(std::int64_t place) {
  return Version::of(place / part_size / part_size, place / part_size % part_size,
                     place % part_size);
}

/// NVIDIA's numbers grow by about 30 a year, so one far past the table is a slip and no driver.
bool may_exist(const DriverEnd& least) {
  return least.place < place_of(Version::of(newest_line() + 50));
}

DriverRange drivers_within(Conditions conditions) {
  DriverRange range;
  for (const Setting* condition : conditions) {
    std::optional<DriverEnd> end = end_for(*condition);
    if (!end) continue;
    end->setting = condition;
    if (condition->tag->check.bound == Bound::least) {
      raise_least(range, std::move(*end));
    } else if (end->is_outside || may_exist(*end)) {
      lower_most(range, std::move(*end));
    }
  }
  return range;
}

bool some_driver_serves(const nvidia::Generation& generation, Conditions conditions) {
  DriverRange range = drivers_within(conditions);
  raise_least(range, from_line(generation.first_line, {}));
  if (generation.last) end_at(range, *generation.last, Os::windows, {});
  return !range.is_empty() && offers_the_opencl(generation, conditions);
}

bool is_about_nvidias_driver(const Setting& condition, const Subject& subject) {
  const Device* const card = subject.device;
  if (card == nullptr || card->gpu == nullptr || card->vendor != Vendor::nvidia) return false;
  const Tag& tag = *condition.tag;
  // A card that has machine code in the build has no use for its PTX.
  if (tag.name == tags::build_ptx) return judge(condition, subject) == Outcome::fail;
  if (tag.unit == &units::driver_number || tag.unit == &units::cuda_version) return true;
  const bool is_nvidias = card->opencl == nullptr || card->driver == Driver::nvidia;
  if (tag.unit == &units::opencl_version) return is_nvidias;
  const bool reads_cudas = !subject.plan_class.target.reads_opencl_driver() && card->gpu->cuda;
  return (tag.type == Type::version || tag.name == tags::exclude_driver) &&
         (is_nvidias || reads_cudas);
}

const nvidia::Generation* generation_of(const Device& card) {
  const std::optional<Version> capability = capability_of(card);
  return capability ? nvidia::generation_of(*capability) : nullptr;
}

std::optional<Version> installed_driver(const Device& card) {
  const std::optional<Version>& driver = card.native_driver_version;
  if (driver && driver->parts[0] >= 100 && driver->parts[0] < 1000) return driver;
  if (!card.cuda_version.known()) return std::nullopt;
  const auto line =
      nvidia::least_line_for_cuda(units::cuda_version.unpack(card.cuda_version.value));
  return Version::of(line.value_or(newest_line()));
}

std::optional<DriverChoice> choose_driver(Conditions conditions, const Subject& subject,
                                          const Facts& machine) {
  const Device& card = *subject.device;
  const nvidia::Generation* const generation = generation_of(card);
  if (generation != nullptr && !offers_the_opencl(*generation, conditions)) return std::nullopt;
  DriverRange range = drivers_within(conditions);
  if (!keep_card(range, card, machine.os, "this card") || !keep_machine(range, machine)) {
    return std::nullopt;
  }
  std::vector<DriverRange> ranges = without_exclusions(range, conditions, subject);
  std::erase_if(ranges, [](const DriverRange& each) { return !may_exist(*each.least); });
  if (ranges.empty()) return std::nullopt;

  // The nearest later drivers are better than any earlier ones.
  const std::optional<Version> installed = installed_driver(card);
  const std::int64_t now = installed ? place_of(*installed) : 0;
  const auto later = std::ranges::find_if(
      ranges, [&](const DriverRange& each) { return !each.most || each.most->place >= now; });
  if (later == ranges.end()) {
    const DriverRange& earlier = ranges.back();
    return DriverChoice{driver_at(earlier.most->place),
                        range_words(*earlier.most, earlier.least, false)};
  }
  const DriverEnd& least = *later->least;
  return DriverChoice{driver_at(std::max(least.place, now)), range_words(least, later->most, true),
                      least.place <= now};
}

std::optional<std::string> last_driver_words(const Subject& subject, const Facts& machine) {
  DriverRange range;
  keep_card(range, *subject.device, machine.os, "this card");
  if (!keep_machine(range, machine)) return std::nullopt;
  return range.most ? fmt::format(", but none after {}{}", range.most->version, range.most->note)
                    : "";
}

bool is_too_new_for_card(const Setting& condition, const Subject& subject) {
  if (!is_about_nvidias_driver(condition, subject)) return false;
  const nvidia::Generation* const generation = generation_of(*subject.device);
  DriverRange range = drivers_new_enough_for(condition);
  if (generation == nullptr || !range.least) return false;
  keep_card(range, *subject.device, subject.facts.os, {});
  return range.is_empty() || !offers_the_opencl(*generation, std::array{&condition});
}

bool is_too_new_for_system(const Setting& condition, const Facts& machine) {
  DriverRange range = drivers_new_enough_for(condition);
  // macOS has an OpenCL of its own.
  if (!range.least || (condition.tag->unit == &units::opencl_version && !takes_drivers(machine)))
    return false;
  return !keep_system(range, machine) || range.is_empty();
}

}  // namespace hostfit::engine
