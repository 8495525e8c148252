#pragma once

#include <optional>

#include "facts/facts.hpp"

// Where the makers of software stopped serving a system. Empty while they still serve it.
namespace hostfit::engine {

/// A third part of 99 stands for the end of that series.
std::optional<Version> last_virtualbox_for(const Facts& facts);
std::optional<Version> last_client_for(const Facts& facts);
std::optional<Version> last_intel_graphics_driver_for(const Facts& facts);

inline bool is_past(const Version& wanted, const std::optional<Version>& last) {
  return last && wanted > *last;
}

}  // namespace hostfit::engine
