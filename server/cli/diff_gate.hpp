#pragma once

#include <optional>
#include <string>

#include "fleet/diff.hpp"
#include "fleet/losses.hpp"
#include "terminal/command_line.hpp"

namespace hostfit::server {

/// The limits by which `diff` fails a project's CI.
struct DiffGate {
  std::optional<double> max_lost_percent;
  std::optional<double> max_lost_speed_percent;
  std::optional<std::string> platforms;  ///< Names with commas between them, or "each".
  std::optional<std::string> resources;

  void declare(cli::Command command);
  /// Throws `InputError` when the flags name a part of the fleet, and no limit for it.
  void check() const;
  /// Whether it asks for more than a `Diff` tells.
  [[nodiscard]] bool needs_losses() const {
    return max_lost_speed_percent || platforms || resources;
  }
  /// Says on stderr what is past its limit.
  [[nodiscard]] cli::ExitStatus judge(const Diff& diff, const std::optional<Losses>& losses) const;
};

std::string losses_to_text(const Losses& losses);

}  // namespace hostfit::server
