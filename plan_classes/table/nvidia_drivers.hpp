#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "hardware/nvidia.hpp"
#include "table/tag.hpp"

// On NVIDIA's cards, bounds on the driver, on CUDA and on OpenCL all come down to a range of
// drivers. Advice and lint both work with that range, and not with each bound alone.
namespace hostfit::engine {

/// One end of a range of drivers.
struct DriverEnd {
  std::int64_t place = 0;            ///< Orders all versions. Neighbouring versions differ by 1.
  std::string version;               ///< As advice names it.
  bool is_outside = false;           ///< `version` itself is just outside the range.
  std::string note;                  ///< Such as " (for CUDA 12.0)".
  const Setting* setting = nullptr;  ///< The condition that sets it, if one does.
};

Version driver_at(std::int64_t place);
/// Whether a driver that is so new is known, or is likely to have come out since.
bool may_exist(const DriverEnd& least);

struct DriverRange {
  std::optional<DriverEnd> least;
  std::optional<DriverEnd> most;

  [[nodiscard]] bool is_empty() const { return least && most && least->place > most->place; }
};

using Conditions = std::span<const Setting* const>;

/// The drivers that meet all the bounds among the conditions.
DriverRange drivers_within(Conditions conditions);
/// Whether any of those drivers runs that generation's cards, with the OpenCL that is asked for.
bool some_driver_serves(const nvidia::Generation& generation, Conditions conditions);

/// Whether the condition, on this subject, is about the driver that NVIDIA makes.
bool is_about_nvidias_driver(const Setting& condition, const Subject& subject);
/// Null when neither the card's figures nor its name tell.
const nvidia::Generation* generation_of(const Device& card);
/// NVIDIA's driver, as far as the card's figures tell.
std::optional<Version> installed_driver(const Device& card);

struct DriverChoice {
  Version driver;             ///< One that the words allow.
  std::string words;          ///< Such as "driver 525.60 or later".
  bool is_installed = false;  ///< The words allow the driver that the machine already has.
};

/// Drivers that meet the conditions, exist for the machine's system, and keep every one of its
/// NVIDIA cards, since they all share one driver.
std::optional<DriverChoice> choose_driver(Conditions conditions, const Subject& subject,
                                          const Facts& machine);

/// For advice that names no version: ", but none after ...", or "" where the newest driver will do.
/// Empty when no driver can be installed.
std::optional<std::string> last_driver_words(const Subject& subject, const Facts& machine);

/// Whether every driver that is new enough for the condition has dropped the subject's card.
bool is_too_new_for_card(const Setting& condition, const Subject& subject);
/// Whether none of those drivers can be installed on the machine's system, whatever its card.
bool is_too_new_for_system(const Setting& condition, const Facts& machine);

}  // namespace hostfit::engine
