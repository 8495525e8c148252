#include "table/checks.hpp"

namespace hostfit::engine {
namespace {

std::string value_of(const Setting& setting) { return setting.tag->unit->show(setting.number); }

std::string in_words(double number, const Unit& unit) {
  return &unit == &units::os_version && number > 0 ? system_of_number(number) : unit.show(number);
}

std::string need_bound(const Setting& setting, std::string_view side, std::string_view direction) {
  const Unit& unit = *setting.tag->unit;
  if (&unit == &units::os_version) {
    return fmt::format("{} or {}", in_words(setting.number, unit), direction);
  }
  const std::string meaning = meaning_of_bound(setting);
  if (meaning.empty()) return fmt::format("{} {}", side, value_of(setting));
  return fmt::format("{} {} ({})", side, to_string(unit.unpack(setting.number)), meaning);
}

}  // namespace

std::string describe(const Figure& figure, const Unit& unit) {
  switch (figure.presence) {
    case Presence::known:
      return (figure.margin > 0 ? "about " : "") + in_words(figure.value, unit);
    case Presence::at_least:
      return unit.show(figure.value) + " or more (the report is cut short)";
    case Presence::absent:
    case Presence::barred:
      return "unknown (the host reports none)";
    case Presence::impossible:
      return "unknown (the host reports an impossible figure)";
    case Presence::waived:
      return "not checked";
    case Presence::unknown:
      break;
  }
  return never_reported;
}

std::string describe(const Trait& trait) {
  return trait.outcome == Outcome::unknown ? never_reported : trait.state;
}

std::string need_at_least(const Setting& setting) {
  return need_bound(setting, "at least", "later");
}
std::string need_at_most(const Setting& setting) {
  return need_bound(setting, "at most", "earlier");
}
std::string need_exactly(const Setting& setting) { return value_of(setting); }
std::string need_other_than(const Setting& setting) { return "other than " + value_of(setting); }
std::string need_match(const Setting& setting) { return "a match for /" + setting.text + "/"; }
std::string need_present(const Setting& /*setting*/) { return "required"; }

}  // namespace hostfit::engine
