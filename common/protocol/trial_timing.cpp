#include "protocol/trial_timing.hpp"

#include <cmath>

#include "support/text.hpp"

namespace hostfit::report {
namespace {

constexpr std::string_view marker = "hostfit-trial:";

/// The number in the word that starts with `key`; else 0.
double figure(std::string_view line, std::string_view key) {
  for (const std::string_view word : split_words(line)) {
    if (word.starts_with(key)) return parse_real(word.substr(key.size())).value_or(0);
  }
  return 0;
}

}  // namespace

std::optional<Flops> read_trial_speed(std::string_view stderr_text) {
  const std::size_t start = stderr_text.rfind(marker);
  if (start == std::string_view::npos) return std::nullopt;
  std::string_view line = stderr_text.substr(start + marker.size());
  line = line.substr(0, line.find('\n'));
  const double operations = figure(line, "flops=");
  const double seconds = figure(line, "seconds=");
  if (operations <= 0 || seconds <= 0 || !std::isnormal(operations / seconds)) return std::nullopt;
  return Flops{operations / seconds};
}

}  // namespace hostfit::report
