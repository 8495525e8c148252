#include "decide/outcomes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "model/disclosure.hpp"
#include "protocol/launching.hpp"
#include "protocol/trial_timing.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

// A BOINC client's numbers for how a job ended.
constexpr int state_compute_error = 3;
constexpr int state_uploaded = 5;
constexpr int state_aborted = 6;
/// It passed its limit on disk, time or memory; clients before 7.0 have one number for all three.
constexpr std::array over_limit_statuses{196, 197, 198, -177};
/// Its download failed, or an old client's user or project aborted it, or our launcher found
/// that the client holds other files under this version's number.
constexpr std::array blameless_statuses{status_not_downloaded, -197, -221,
                                        launching::status_unverified};

/// The values of errno with which the host, and not the program, makes `execv` fail: not permitted,
/// a disk error, no processes (35 on a Mac), no memory, no access, no descriptors, a file that is
/// being written, and a full or read-only disk.
constexpr std::array local_errnos{1, 5, 11, 35, 12, 13, 23, 24, 26, 28, 30};
/// Windows refuses the program itself: it is no valid program, it is for another processor, or the
/// runtime that its manifest names is missing.
constexpr auto bad_program_codes =
    std::to_array<std::string_view>({"(0xc1)", "(0xd8)", "(0x36b1)"});
/// A shell's status for a program that it found and could not start.
constexpr int status_not_executable = 126;

/// BOINC's client passes the system's code for a failed start on only in the job's error output.
bool has_local_cause(const ReportedResult& result) {
  const std::string& output = result.stderr_out;
  if (result.exit_status == status_not_started) {
    return std::ranges::none_of(bad_program_codes,
                                [&](std::string_view code) { return contains(output, code); });
  }
  if (result.exit_status == status_not_executable) return contains(output, ": Permission denied");
  // The client's child exits with errno, which a program's own status could equal.
  return std::ranges::count(local_errnos, result.exit_status) > 0 &&
         contains(output, fmt::format("errno={}\nexecv: ", result.exit_status));
}

TrialState state_of(const ReportedResult& result) {
  if (std::ranges::count(blameless_statuses, result.exit_status) > 0) {
    return TrialState::inconclusive;
  }
  switch (result.state) {
    case state_uploaded:
      return result.exit_status == 0 ? TrialState::succeeded : TrialState::failed;
    case state_compute_error:
      return TrialState::failed;
    case state_aborted:
      return std::ranges::count(over_limit_statuses, result.exit_status) > 0
                 ? TrialState::failed
                 : TrialState::inconclusive;
    default:
      return TrialState::inconclusive;
  }
}

std::string_view end_of(std::string_view text, std::size_t bytes) {
  return text.substr(text.size() - std::min(text.size(), bytes));
}

/// The end that is kept. Seeking paths is slow, and one request may bring megabytes of output, so
/// only the last lines are searched. No path goes on past its line.
std::string detail_of(std::string_view output) {
  constexpr std::size_t searched_bytes = 4 * max_detail_bytes;
  output = trim(output);
  if (output.size() > searched_bytes) {
    output.remove_prefix(output.rfind('\n', output.size() - searched_bytes) + 1);
  }
  return std::string(end_of(trim(disclosed_text(output)), max_detail_bytes));
}

/// A job's error output without the lines that a BOINC client wraps it in.
std::string unwrapped(std::string_view stderr_out) {
  constexpr auto wrapping =
      std::to_array<std::string_view>({"<core_client_version>", "<![CDATA[", "]]>", "<message>",
                                       "</message>", "<stderr_txt>", "</stderr_txt>"});
  std::string text;
  for (std::string_view line : split(stderr_out, '\n')) {
    if (line.starts_with(wrapping.front())) continue;
    for (const std::string_view mark : wrapping) {
      if (line.starts_with(mark)) line.remove_prefix(mark.size());
      if (line.ends_with(mark)) line.remove_suffix(mark.size());
    }
    if (!trim(line).empty()) text.append(line).append(1, '\n');
  }
  return text;
}

/// Only the end of long output is kept. But BOINC's library prints a dump after the cause of a
/// crash, and its client names a fatal signal before all else.
std::string with_cause_last(std::string output) {
  if (output.size() <= max_detail_bytes) return output;
  for (const char* const dump : {"\nStack trace (", "\nEngaging BOINC Windows Runtime Debugger"}) {
    if (const std::size_t at = output.rfind(dump); at != std::string::npos) output.resize(at + 1);
  }
  if (output.starts_with("process got signal ")) {
    std::ranges::rotate(output, std::ranges::find(output, '\n') + 1);
  }
  return output;
}

TrialOutcome outcome(TrialState state, int exit_status, std::string_view error_output,
                     double seconds) {
  TrialOutcome made{.state = state, .exit_status = exit_status, .elapsed_seconds = seconds};
  if (state == TrialState::succeeded) {
    made.measured_flops = report::read_trial_speed(error_output);
  } else {
    made.detail = detail_of(error_output);
  }
  return made;
}

}  // namespace

TrialOutcome outcome_of(const ReportedResult& result) {
  const std::string output = unwrapped(result.stderr_out);
  if (has_local_cause(result)) {
    return outcome(TrialState::inconclusive, status_not_started, output, result.elapsed_seconds);
  }
  const TrialState state = state_of(result);
  return outcome(state, result.exit_status,
                 state == TrialState::failed ? with_cause_last(output) : output,
                 result.elapsed_seconds);
}

TrialOutcome outcome_of_run(const report::TrialOutcome& ran) {
  if (!ran.success && (ran.local_fault || ran.download_failed)) {
    const int status = ran.local_fault ? status_not_started : status_not_downloaded;
    return outcome(TrialState::inconclusive, status, ran.stderr_tail, ran.seconds);
  }
  return outcome(ran.success ? TrialState::succeeded : TrialState::failed, ran.exit_status,
                 ran.stderr_tail, ran.seconds);
}

}  // namespace hostfit::server
