#include "report/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "detect/work_folders.hpp"
#include "hostfit/common/errors.hpp"
#include "model/disclosure.hpp"
#include "process/sole_driver.hpp"
#include "report/download.hpp"
#include "report/local_fault.hpp"
#include "report/os.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

constexpr Seconds usual_time_limit{600};
/// Only the volunteer can allow more.
constexpr Seconds longest_offered_limit{3600};
// A shell's exit statuses, which admins know.
constexpr int status_not_started = 126;
constexpr int status_timed_out = 124;

constexpr std::string_view room_remedy =
    "Make room there, or set TMPDIR (TMP on Windows) to another folder.";

fs::path new_scratch_folder() {
  try {
    return make_scratch_folder();
  } catch (const InputError& error) {
    throw LocalFault(error.what(),
                     "Set TMPDIR (TMP on Windows) to a folder in which this user may write.");
  }
}

class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_ = new_scratch_folder();
};

/// Copies a file to where the app opens it. The copy is what gets checked, because others may be
/// able to write to the download folder.
fs::path stage(const report::OfferedFile& file, const fs::path& downloads,
               const fs::path& scratch) {
  const std::string& name = file.open_name.empty() ? file.name : file.open_name;
  const fs::path copy = scratch / name;
  if (!std::ranges::all_of(split(name, '/'), is_plain_file_name) || fs::exists(copy)) {
    throw ServiceError(
        fmt::format("{} cannot be given the name {}", in_quotes(file.name), in_quotes(name)));
  }
  make_folder(copy.parent_path());
  if (std::error_code error; !fs::copy_file(downloads / file.name, copy, error)) {
    throw LocalFault(fmt::format("{} cannot be copied into {}: {}", in_quotes(file.name),
                                 scratch.parent_path().string(), error.message()),
                     room_remedy);
  }
  fs::permissions(copy, file.executable || file.main_program ? fs::perms::owner_all : owner_only);
  if (!has_content_of(copy, file)) {
    throw ServiceError(fmt::format("{} changed after it was fetched", in_quotes(file.name)));
  }
  return copy;
}

void require_sound_folder(const fs::path& scratch) {
  const std::optional<CauseKind> fault = fault_of_folder(scratch);
  const std::string place = scratch.parent_path().string();
  if (fault == CauseKind::folder_full) throw LocalFault(place + " is full", room_remedy);
  if (fault != CauseKind::folder_forbids_programs) return;
  const fs::path spare = spare_work_folder();
  throw LocalFault(fmt::format("no program can run from {}, which is mounted noexec", place),
                   fmt::format("Set TMPDIR to a folder that allows programs{}.",
                               spare.empty() ? "" : ", such as " + spare.string()));
}

/// Every variable is set or removed, so that none is inherited by mistake.
auto environment_for(const report::Offer& offer) {
  const report::DeviceAddress device = offer.device.value_or(report::DeviceAddress{});
  const auto text = [](const std::string& value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  return decltype(ChildSpec::environment){
      {"HOSTFIT_RESOURCE", text(offer.resource)},
      {"HOSTFIT_NCPUS", fmt::to_string(offer.avg_ncpus)},
      {"HOSTFIT_DEVICE_NAME", text(device.name)},
      {"HOSTFIT_DEVICE_UUID", text(device.uuid)},
      {"HOSTFIT_DEVICE_PCI", text(device.pci_address ? to_string(*device.pci_address) : "")},
      {"HOSTFIT_OPENCL_DRIVER", text(offer.opencl_driver)},
      {"HOSTFIT_OPENCL_PLATFORM", text(device.platform_name)},
      {"HOSTFIT_OPENCL_DEVICE_INDEX",
       text(device.device_index ? std::to_string(*device.device_index) : "")}};
}

/// The library comes from our own report: the server picks a driver, but never names code to load.
/// Empty when the offer needs no driver, or the host's source names none.
std::string driver_library(const report::Offer& offer, const Host& host) {
  if (!offer.device || offer.device->icd.empty()) return {};
  const auto driver = std::ranges::find(host.drivers, offer.device->icd, &DriverReport::icd);
  if (driver != host.drivers.end()) return driver->library;
  throw ServiceError(fmt::format("the server chose the driver {}, which this host did not report",
                                 in_quotes(offer.device->icd)));
}

Seconds offered_time_limit(const report::Offer& offer) {
  if (!offer.trial || offer.trial->time_limit_seconds <= 0) return usual_time_limit;
  return std::min(Seconds(offer.trial->time_limit_seconds), longest_offered_limit);
}

int exit_status_of(const ChildResult& result) {
  switch (result.ending) {
    case Ending::exited:
      return result.code;
    case Ending::crashed:
      return status_of_crash(result.code);
    case Ending::timed_out:
      return status_timed_out;
    case Ending::not_started:
      break;
  }
  return status_not_started;
}

}  // namespace

ChildResult run_offer(const report::Offer& offer, const Host& host, const fs::path& downloads,
                      std::optional<Seconds> time_limit) {
  if (std::ranges::count(offer.files, true, &report::OfferedFile::main_program) != 1) {
    throw ServiceError("the version does not have exactly one main program");
  }
  const ScratchFolder scratch;
  ChildSpec spec{
      .arguments = report::split_command_line(offer.trial ? offer.trial->command_line : ""),
      .environment = environment_for(offer),
      .folder = scratch.path(),
      .time_limit = time_limit.value_or(offered_time_limit(offer))};
  std::ranges::move(report::split_command_line(offer.cmdline), std::back_inserter(spec.arguments));
  for (const report::OfferedFile& file : offer.files) {
    spec.scratch.push_back(stage(file, downloads, scratch.path()));
    if (file.main_program) spec.program = spec.scratch.back();
  }
  spec.scratch.push_back(scratch.path());
  require_sound_folder(scratch.path());
  std::optional<SoleDriver> driver;
  if (const std::string library = driver_library(offer, host); !library.empty()) {
    driver.emplace(library, spec);
  }
  ChildResult result = run_child(spec);
  const std::string_view remedy =
      result.ending == Ending::not_started ? remedy_for_start_error(result.code) : "";
  if (!remedy.empty()) throw LocalFault("the program " + describe_ending(result), remedy);
  return result;
}

report::TrialOutcome outcome_without_run(const report::Offer& offer, std::string_view cause) {
  return {.trial = offer.trial ? offer.trial->name : "",
          .exit_status = status_not_started,
          .stderr_tail = std::string(cause.substr(0, report::max_stderr_bytes))};
}

report::TrialOutcome outcome_of(const report::Offer& offer, const ChildResult& result) {
  // Before the cut, since a path or a UUID without its start would not be known for one.
  const std::string text =
      disclosed_text(result.ending == Ending::not_started ? describe_ending(result) : result.err);
  const int status = exit_status_of(result);
  return {
      .trial = offer.trial ? offer.trial->name : "",
      .success = status == 0,
      .exit_status = status,
      .timed_out = result.ending == Ending::timed_out,
      .seconds = result.elapsed.count(),
      .stderr_tail = text.substr(text.size() - std::min(text.size(), report::max_stderr_bytes))};
}

}  // namespace hostfit::client
