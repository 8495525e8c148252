#include "table/other_drivers.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "table/last_releases.hpp"

namespace hostfit::engine {
namespace {

std::optional<Version> last_amd_driver(const Device& card) {
  // TeraScale cards have CAL and no gfx target. GCN cards before Polaris end with Adrenalin 21.5.
  if (!card.gfx_target.known()) {
    return card.cal_target.known() ? std::optional(Version::of(1800, 11)) : std::nullopt;
  }
  return card.gfx_target.value < 80003 ? std::optional(Version::of(3240, 6)) : std::nullopt;
}

/// The number in "HD Graphics P530" or "Iris Pro 5200", or 0 when the name has none.
std::uint32_t intel_model_in(std::string_view name) {
  name = name.substr(0, name.find('['));  // Linux's driver adds the PCI id.
  const std::size_t at = name.find_first_of("123456789");
  if (at == std::string_view::npos) return 0;
  return Version::from_prefix(name.substr(at)).value_or(Version{}).parts[0];
}

std::optional<Version> last_intel_driver(const Device& card) {
  // The chips before Xe are "HD Graphics", "Iris" without "Xe", and "UHD Graphics" up to 630.
  const std::string_view name = card.name.view;
  const std::size_t at = std::min(name.find("HD Graphics"), name.find("Iris"));
  if (at == std::string_view::npos || contains(name, "Xe") || !card.driver_version)
    return std::nullopt;
  const std::uint32_t model = intel_model_in(name.substr(at));
  if (contains(name, "UHD") && (model < 600 || model >= 700)) return std::nullopt;
  // Windows drivers have four numbers, and Linux ones start with a year and a week.
  const Version& installed = *card.driver_version;
  if (installed.length != 4 || installed.parts[2] >= 1000) return Version::of(24, 35, 99999);
  const bool is_before_skylake = model == 0 ? installed.parts[0] <= 20 : model >= 1000;
  return is_before_skylake ? Version::of(20, 19, 99) : Version::of(31, 0, 101, 2999);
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
  const bool is_intels = subject.device->driver == Driver::intel;
  if (is_intels && is_past(wanted, last_intel_graphics_driver_for(subject.facts))) return false;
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
