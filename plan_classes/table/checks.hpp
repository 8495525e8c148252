#pragma once

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <type_traits>

#include "support/text.hpp"
#include "table/tag.hpp"

// The comparisons that rows are made of. Each takes the fact that it reads: a member of `Facts` or
// of `Device`, or a function of the subject, with the device before it if it needs one.
namespace hostfit::engine {

template <auto fact>
inline constexpr bool reads_device =
    std::is_invocable_v<decltype(fact), const Device&> ||
    std::is_invocable_v<decltype(fact), const Device&, const Subject&>;

template <auto fact>
inline constexpr Level level_for = reads_device<fact> ? Level::device : Level::host;

template <auto fact>
decltype(auto) read(const Subject& subject) {
  if constexpr (std::is_invocable_v<decltype(fact), const Facts&>) {
    return std::invoke(fact, subject.facts);
  } else if constexpr (std::is_invocable_v<decltype(fact), const Device&>) {
    return std::invoke(fact, *subject.device);
  } else if constexpr (reads_device<fact>) {
    return fact(*subject.device, subject);
  } else {
    return fact(subject);
  }
}

constexpr Outcome pass_if(bool holds) { return holds ? Outcome::pass : Outcome::fail; }

/// The outcome of a comparison, given what it comes to on a figure that is known or absent.
constexpr Outcome weigh(const Figure& figure, bool holds) {
  switch (figure.presence) {
    case Presence::barred:
      return Outcome::fail;
    case Presence::waived:
      return Outcome::pass;
    case Presence::unknown:
      return Outcome::unknown;
    case Presence::at_least:
      return holds ? Outcome::pass : Outcome::unknown;
    default:
      return pass_if(holds);
  }
}

inline constexpr const char* never_reported = "unknown (this kind of report does not give it)";

std::string describe(const Figure& figure, const Unit& unit);
std::string describe(const Trait& trait);
std::string need_at_least(const Setting& setting);
std::string need_at_most(const Setting& setting);
std::string need_exactly(const Setting& setting);
std::string need_other_than(const Setting& setting);
std::string need_match(const Setting& setting);
std::string need_present(const Setting& setting);

template <auto fact>
std::string have_figure(const Setting& setting, const Subject& subject) {
  return describe(read<fact>(subject), *setting.tag->unit);
}

template <auto fact>
bool has_figure(const Subject& subject) {
  return read<fact>(subject).known();
}

template <auto fact, class Holds>
Outcome compare(const Setting& setting, const Subject& subject) {
  const Figure figure = read<fact>(subject);
  if constexpr (std::is_same_v<Holds, std::less_equal<>>) {
    if (!figure.known()) return weigh(figure, true);
  }
  if (figure.margin > 0 && std::abs(figure.value - setting.number) < figure.margin) {
    return Outcome::unknown;
  }
  return weigh(figure, Holds{}(figure.value, setting.number));
}

template <auto fact>
inline constexpr Check at_least{level_for<fact>, compare<fact, std::greater_equal<>>,
                                need_at_least,   have_figure<fact>,
                                Bound::least,    has_figure<fact>};

template <auto fact>
inline constexpr Check at_most{level_for<fact>, compare<fact, std::less_equal<>>,
                               need_at_most,    have_figure<fact>,
                               Bound::most,     has_figure<fact>};

template <auto fact>
inline constexpr Check exactly{level_for<fact>, compare<fact, std::equal_to<>>, need_exactly,
                               have_figure<fact>};

template <auto fact>
inline constexpr Check other_than{level_for<fact>, compare<fact, std::not_equal_to<>>,
                                  need_other_than, have_figure<fact>};

/// For a `Trait`.
template <auto fact>
inline constexpr Check present{
    .level = level_for<fact>,
    .judge = [](const Setting&, const Subject& subject) { return read<fact>(subject).outcome; },
    .need = need_present,
    .have = [](const Setting&, const Subject& subject) { return describe(read<fact>(subject)); },
    .need_is_obvious = true,
};

/// For a function that finds a `Trait` from the setting and the subject.
template <Level level, Trait (*find)(const Setting&, const Subject&)>
inline constexpr Check found_by{
    .level = level,
    .judge = [](const Setting& setting, const Subject& s) { return find(setting, s).outcome; },
    .need = need_present,
    .have = [](const Setting& setting, const Subject& s) { return describe(find(setting, s)); },
    .need_is_obvious = true,
};

inline bool is_unsaid(const Text& text, const Subject& subject) {
  return text.view.empty() && subject.facts.missing == Presence::unknown;
}

template <auto fact>
inline constexpr Check matches{
    .level = level_for<fact>,
    .judge =
        [](const Setting& setting, const Subject& subject) {
          const Text& text = read<fact>(subject);
          if (is_unsaid(text, subject)) return Outcome::unknown;
          return pass_if(setting.regex->found_in(text));
        },
    .need = need_match,
    .have = [](const Setting&, const Subject& subject) -> std::string {
      const Text& text = read<fact>(subject);
      return is_unsaid(text, subject) ? never_reported : in_quotes(text.view);
    },
};

}  // namespace hostfit::engine
