#include "decide/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hardware/believed.hpp"
#include "hardware/nvidia.hpp"
#include "protocol/trial_timing.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// A host can claim any speed, so a timing moves the projection by this factor at most.
constexpr double max_correction = 100;
/// Trials that prove nothing, such as failed downloads, are not repeated without end.
constexpr int max_inconclusive_per_day = 3;

// A BOINC client's numbers for how a job ended.
constexpr int state_compute_error = 3;
constexpr int state_uploaded = 5;
constexpr int state_aborted = 6;
/// It passed its limit on disk, time or memory; clients before 7.0 have one number for all three.
constexpr std::array over_limit_statuses{196, 197, 198, -177};
/// Its download failed, or an old client's user or project aborted it, or our launcher found
/// that the client holds other files under this version's number.
constexpr std::array blameless_statuses{-186, -197, -221, 213};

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
  if (number == nvidia::driver_number(driver)) return {};
  return fmt::format(" (CUDA driver {}.{:02})", number / 100, number % 100);
}

/// In full where OpenCL gives it, since two builds of a driver may share their number.
std::string driver_text(const Gpu* gpu, const OpenclDevice* opencl) {
  if (opencl == nullptr && !gpu->opencl.empty()) opencl = &gpu->opencl.front();
  const std::optional<Version> version = believed_driver_version(gpu, opencl);
  std::string text = opencl != nullptr ? opencl->driver_version : std::string();
  if (!version) return text;
  return (text.empty() ? to_string(*version) : text) + separate_cuda_driver(gpu, *version);
}

bool is_of(const TrialRecord& trial, const Build& build) {
  const VersionKey& key = trial.version;
  const bool same_content =
      trial.content_id.empty() || build.content_id.empty() || trial.content_id == build.content_id;
  return key.number == build.number && key.plan_class == build.plan_class && key.app == build.app &&
         key.platform == build.platform && same_content;
}

}  // namespace

TrialOutcome outcome_of(const ReportedResult& result) {
  return outcome(state_of(result), result.exit_status, unwrapped(result.stderr_out));
}

TrialOutcome outcome_of_run(bool succeeded, int exit_status, std::string_view error_output) {
  return outcome(succeeded ? TrialState::succeeded : TrialState::failed, exit_status, error_output);
}

Build build_of(const AppVersion& version) {
  return {version.app, version.number, version.platform, version.plan_class, version.content_id};
}

Build build_of(const OwnAppVersion& own) {
  return {own.app, own.version, own.platform, own.plan_class};
}

VersionKey key_of(const Build& build) {
  return {std::string(build.app), build.number, std::string(build.platform),
          std::string(build.plan_class)};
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

std::optional<Setback> Standing::setback() const {
  if (failures_in_a_row >= failures_to_give_way) return Setback::keeps_failing;
  const bool is_idle = success == nullptr && pending == nullptr;
  if (is_idle && recent_inconclusive >= max_inconclusive_per_day) return Setback::paused;
  return std::nullopt;
}

Flops Standing::speed(Flops projected) const {
  if (success == nullptr || !success->outcome.measured_flops || !(projected > Flops{})) {
    return projected;
  }
  return std::clamp(*success->outcome.measured_flops, projected / max_correction,
                    projected * max_correction);
}

Reason reason_for(Setback setback) {
  if (setback == Setback::keeps_failing) {
    return {"keeps_failing", fmt::format("it keeps failing on this host ({} trials in a row)",
                                         failures_to_give_way)};
  }
  return {"paused",
          "its last trials were aborted, lost or not downloaded; the next is due within a day"};
}

std::string way_out_of(Setback setback) {
  if (setback == Setback::paused) return "wait a day, and check that this machine can download";
  return "it is tried again once the driver changes or the project mends the build; "
         "`hostfit doctor` shows whether the machine is at fault";
}

Standing TrialHistory::standing(const Build& build, const Verdict& verdict) const {
  const UnixTime recent = now_ - std::chrono::days(1);
  Standing standing;
  std::optional<DeviceSetup> setup;  // Most versions have no trials, and need none built.
  for (const TrialRecord& trial : trials_) {
    if (!is_of(trial, build)) continue;
    if (!setup) setup = setup_of(host_, verdict);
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

bool TrialHistory::holds_files_of(const Build& build) const {
  return std::ranges::any_of(trials_, [&](const TrialRecord& trial) {
    return trial.outcome.state != TrialState::inconclusive && is_of(trial, build);
  });
}

}  // namespace hostfit::server
