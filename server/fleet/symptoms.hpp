#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/enum_names.hpp"
#include "records/records.hpp"

// What a failure was, as far as its exit status and its error output tell.
namespace hostfit::server {

enum class FailureKind : std::uint8_t {
  missing_library,
  missing_symbol,
  illegal_instruction,
  no_kernel_image,
  old_driver,
  kernel_build,
  memory,
  time,
  disk,
  invalid_result,
  crash,
  other,
};

constexpr auto names_of(FailureKind /*tag*/) {
  return name_list("missing_library", "missing_symbol", "illegal_instruction", "no_kernel_image",
                   "old_driver", "kernel_build", "memory", "time", "disk", "invalid_result",
                   "crash", "other");
}

/// How the symbols of glibc's versions start, as in GLIBC_2.34.
inline constexpr std::string_view glibc_symbol_prefix = "GLIBC_";

struct Symptom {
  FailureKind kind = FailureKind::other;
  /// What is missing, in the host's own words, if it says. For `other`, the exit status.
  std::string subject;

  auto operator<=>(const Symptom&) const = default;
};

/// For an outcome that failed, read with its `detail`.
Symptom symptom_of(const TrialOutcome& outcome);

/// Such as "a missing symbol (GLIBC_2.34)".
std::string text_of(const Symptom& symptom);

/// What the project could change in the build. Empty when the symptom does not tell.
std::string_view advice_for(const Symptom& symptom);

}  // namespace hostfit::server
