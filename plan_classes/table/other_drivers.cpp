#include "table/other_drivers.hpp"

#include <algorithm>

namespace hostfit::engine {
namespace {

std::optional<Version> last_amd_driver(const Device& card) {
  // TeraScale cards have CAL and no gfx target. GCN cards before Polaris end with Adrenalin 21.5.
  if (!card.gfx_target.known()) {
    return card.cal_target.known() ? std::optional(Version::of(1800, 11)) : std::nullopt;
  }
  return card.gfx_target.value < 80003 ? std::optional(Version::of(3240, 6)) : std::nullopt;
}

std::optional<Version> last_intel_driver(const Device& card) {
  // Names from "HD Graphics 2500" to "UHD Graphics 630" are those of the chips before Xe.
  constexpr std::string_view family = "HD Graphics ";
  const std::string_view name = card.name.view;
  const std::size_t at = name.find(family);
  if (at == std::string_view::npos || !card.driver_version) return std::nullopt;
  const std::optional<Version> model = Version::from_prefix(name.substr(at + family.size()));
  if (!model || (model->parts[0] >= 700 && model->parts[0] < 1000)) return std::nullopt;
  // Windows drivers have four numbers, and Linux ones start with a year and a week.
  const bool on_windows = card.driver_version->length == 4 && card.driver_version->parts[2] < 1000;
  if (!on_windows) return Version::of(24, 35, 99999);
  return model->parts[0] >= 1000 ? Version::of(20, 19, 99) : Version::of(31, 0, 101, 2999);
}

/// The last version of its maker's own driver for a GPU that later ones leave out, else empty.
std::optional<Version> last_driver_for(const Device& card) {
  if (card.driver == Driver::amd) return last_amd_driver(card);
  return card.driver == Driver::intel ? last_intel_driver(card) : std::nullopt;
}

}  // namespace

bool takes_drivers(const Facts& facts) { return facts.os != Os::macos && facts.os != Os::android; }

bool is_in_reach(const Version& wanted, const std::optional<Version>& installed,
                 const Subject& subject) {
  if (!installed || !takes_drivers(subject.facts)) return false;
  // Mesa's 24.0 and AMD's 3513.0 are no two versions of one driver.
  const std::uint64_t now = std::max(installed->parts[0], 4U);
  const std::uint64_t then = std::max(wanted.parts[0], 4U);
  if (then > 4 * now || now > 4 * then) return false;
  if (subject.device->gpu == nullptr) return true;
  // An earlier driver may not know the card.
  const std::optional<Version> last = last_driver_for(*subject.device);
  return wanted > *installed && (!last || wanted <= *last);
}

bool has_outlived_its_drivers(const Setting& condition, const Subject& subject) {
  const Tag& tag = *condition.tag;
  const Device* const card = subject.device;
  if (card == nullptr || card->gpu == nullptr || tag.check.bound != Bound::least) return false;
  const std::optional<Version> last = last_driver_for(*card);
  if (!last || !takes_drivers(subject.facts)) return false;
  if (tag.unit == &units::opencl_version) {
    const bool is_terascale = card->vendor == Vendor::amd && !card->gfx_target.known();
    return is_terascale && condition.number > 102;
  }
  if (tag.unit == &units::opencl_revision) return tag.unit->unpack(condition.number) > *last;
  return tag.type == Type::version && condition.version > *last;
}

}  // namespace hostfit::engine
