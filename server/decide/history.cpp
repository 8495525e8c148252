#include "decide/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "engine/internals.hpp"
#include "protocol/crypto.hpp"
#include "protocol/trial_timing.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// A host can claim any speed, so a timing moves the projection by this factor at most.
constexpr double max_correction = 100;
/// Trials that prove nothing, such as failed downloads, are not repeated without end.
constexpr int max_inconclusive_per_day = 3;

/// A name must be new, but need not be secret: an outcome counts only from the trial's own host.
std::string new_trial_name() {
  thread_local std::mt19937_64 random(std::stoull(random_hex(8), nullptr, 16));
  return fmt::format("trial_{:016x}", random());
}

// A BOINC client's numbers for how a job ended.
constexpr int state_compute_error = 3;
constexpr int state_uploaded = 5;
constexpr int state_aborted = 6;
/// It passed its limit on disk, time or memory; clients before 7.0 have one number for all three.
constexpr std::array over_limit_statuses{196, 197, 198, -177};
/// Its download failed, or an old client's user or project aborted it.
constexpr std::array blameless_statuses{-186, -197, -221};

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

TrialOutcome outcome(TrialState state, int exit_status, std::string_view error_output) {
  if (state == TrialState::succeeded) {
    return {state, exit_status, report::read_trial_speed(error_output)};
  }
  return {state, exit_status, std::nullopt,
          std::string(end_of(trim(error_output), max_detail_bytes))};
}

/// Empty where one driver serves both CUDA and OpenCL. On a Mac they are updated apart.
std::string separate_cuda_driver(const Gpu* gpu, const Version& driver) {
  if (gpu == nullptr || !gpu->cuda || !gpu->cuda->driver_number) return {};
  const std::uint32_t number = *gpu->cuda->driver_number;
  // BOINC's number has two digits for the second part.
  if (number == (driver.parts[0] * 100) + std::min(driver.parts[1], 99U)) return {};
  return fmt::format(" (CUDA driver {}.{:02})", number / 100, number % 100);
}

/// In full where OpenCL gives it, since two builds of a driver may share their number.
std::string driver_text(const Gpu* gpu, const OpenclDevice* opencl) {
  if (opencl == nullptr && !gpu->opencl.empty()) opencl = &gpu->opencl.front();
  const std::optional<Version> version = driver_version(gpu, opencl);
  std::string text = opencl != nullptr ? opencl->driver_version : std::string();
  if (!version) return text;
  return (text.empty() ? to_string(*version) : text) + separate_cuda_driver(gpu, *version);
}

bool is_of(const TrialRecord& trial, const AppVersion& version) {
  const VersionKey& key = trial.version;
  return key.number == version.number && key.plan_class == version.plan_class &&
         key.app == version.app && key.platform == version.platform;
}

/// What the trials of one version on the host's present setup add up to.
struct Standing {
  const TrialRecord* pending = nullptr;
  const TrialRecord* success = nullptr;  ///< The last one, unless a failure followed.
  int failures_in_a_row = 0;
  int recent_inconclusive = 0;
};

Standing standing_of(std::span<const TrialRecord> trials, const Host& host,
                     const AppVersion& version, const Verdict& verdict,
                     UnixTime recent = UnixTime::max()) {
  Standing standing;
  std::optional<DeviceSetup> setup;  // Most versions have no trials, and need none built.
  for (const TrialRecord& trial : trials) {
    if (!is_of(trial, version)) continue;
    if (!setup) setup = setup_of(host, verdict);
    if (trial.setup != *setup) continue;
    switch (trial.outcome.state) {
      case TrialState::pending:
        standing.pending = &trial;
        break;
      case TrialState::succeeded:
        standing.success = &trial;
        standing.failures_in_a_row = 0;
        break;
      case TrialState::failed:
        standing.success = nullptr;
        ++standing.failures_in_a_row;
        break;
      case TrialState::inconclusive:
        if (trial.issued > recent) ++standing.recent_inconclusive;
        break;
    }
  }
  return standing;
}

}  // namespace

TrialOutcome outcome_of(const ReportedResult& result) {
  return outcome(state_of(result), result.exit_status, unwrapped(result.stderr_out));
}

TrialOutcome outcome_of_run(bool succeeded, int exit_status, std::string_view error_output) {
  return outcome(succeeded ? TrialState::succeeded : TrialState::failed, exit_status, error_output);
}

VersionKey key_of(const AppVersion& version) {
  return {version.app, version.number, version.platform, version.plan_class};
}

DeviceSetup setup_of(const Host& host, const Verdict& verdict) {
  DeviceSetup setup{.resource = std::string(verdict.usage.resource), .device = host.cpu.model};
  const Gpu* const gpu = verdict.gpu;
  const OpenclDevice* const opencl = verdict.opencl;
  if (gpu != nullptr || opencl != nullptr) {
    const bool card_is_named = gpu != nullptr && (opencl == nullptr || !gpu->name.empty());
    setup.device = card_is_named ? gpu->name : opencl->name;
    setup.driver = opencl != nullptr ? to_string(driver_of(*opencl)) : to_string(gpu->vendor);
    setup.driver_version = driver_text(gpu, opencl);
  }
  // It must equal what comes back from the store.
  for (std::string* text : {&setup.resource, &setup.device, &setup.driver_version}) {
    text->resize(std::min(text->size(), max_name_bytes));
  }
  return setup;
}

Experience TrialHistory::experience(const AppVersion& version, const Verdict& verdict) const {
  const Standing standing = standing_of(trials_, host_, version, verdict);
  Experience experience{.keeps_failing = standing.failures_in_a_row >= failures_to_give_way};
  const Flops projected = verdict.usage.projected_flops;
  if (standing.success != nullptr && standing.success->outcome.measured_flops &&
      projected > Flops{}) {
    experience.measured_flops = std::clamp(*standing.success->outcome.measured_flops,
                                           projected / max_correction, projected * max_correction);
  }
  return experience;
}

const TrialRecord* TrialHistory::pending(const AppVersion& version, const Verdict& verdict) const {
  return standing_of(trials_, host_, version, verdict).pending;
}

bool TrialHistory::is_paused(const AppVersion& version, const Verdict& verdict,
                             UnixTime now) const {
  const Standing standing =
      standing_of(trials_, host_, version, verdict, now - std::chrono::days(1));
  return standing.success == nullptr && standing.recent_inconclusive >= max_inconclusive_per_day;
}

std::optional<TrialRecord> TrialHistory::due_trial(const AppVersion& version,
                                                   const Verdict& verdict, UnixTime now) const {
  if (!version.trial) return std::nullopt;
  const Standing standing = standing_of(trials_, host_, version, verdict);
  if (standing.pending != nullptr || standing.success != nullptr ||
      standing.failures_in_a_row >= failures_to_give_way || is_paused(version, verdict, now)) {
    return std::nullopt;
  }
  return TrialRecord{.name = new_trial_name(),
                     .version = key_of(version),
                     .setup = setup_of(host_, verdict),
                     .issued = now};
}

}  // namespace hostfit::server
