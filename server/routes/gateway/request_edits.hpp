#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "steering/steering.hpp"

// Changes to a scheduler request on its way to BOINC. They work on any text, however broken, and
// leave all its other bytes alone. Each gives nothing when there is nothing to change.
namespace hostfit::server::gateway {

/// Takes out the survey's jobs, which BOINC would acknowledge or abort. `<app_versions>` stays
/// whole, since jobs name their version by its place in that list.
std::optional<std::string> without_own_jobs(std::string_view request);

/// Takes out the marks that a client wrote itself, wherever BOINC might read them.
std::optional<std::string> without_client_marks(std::string_view request);

struct Steer {
  const Marks& marks;
  int scheduler_version = 0;
  /// Lost jobs that BOINC is to believe the host still has.
  std::span<const std::string> kept_jobs;
};

std::optional<std::string> with_marks(std::string_view request, const Steer& steer);

}  // namespace hostfit::server::gateway
