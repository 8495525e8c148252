#include "detect/probe_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "detect/locations.hpp"
#include "detect/work_folders.hpp"
#include "formats/opencl/answers.hpp"
#include "probe/protocol.hpp"
#include "process/sole_driver.hpp"
#include "support/text.hpp"

namespace hostfit::client {

struct Probe::Transcript {
  std::vector<std::pair<std::string, std::string>> answers;
  Witnessed seen;
  DriverStatus status = DriverStatus::ok;
  std::string ending;   ///< How it ended, unless it finished.
  std::string printed;  ///< The last line of its error output.
};

namespace {

namespace key = probe::key;

/// To sort platforms, ocl-icd asks each for its devices: one's crash would lose them all.
void keep_platforms_unsorted(ChildSpec& spec) {
  spec.environment["OCL_ICD_PLATFORM_SORT"] = "none";
}

/// A failing driver's last line often names the cause.
std::string last_words(const ChildResult& result) {
  const std::string_view text = trim(result.err);
  const std::string_view line = text.substr(text.rfind('\n') + 1);
  constexpr std::size_t longest = 200;
  return printable(line.substr(0, longest));
}

/// False for an answer that is about a driver or a device.
bool take_witness(std::string_view name, std::string_view value, Witnessed& seen) {
  if (name == key::loader) {
    seen.loader = value;
  } else if (name == key::loader_folder) {
    // Loaders read their layers from a folder too.
    const std::string folder = plain_folder_name(value);
    if (!folder.ends_with("/layers")) seen.loader_folders.push_back(folder);
  } else if (name == key::other_drivers) {
    seen.other_drivers_answered = true;
  } else if (name == key::no_card) {
    seen.no_card = value;
  } else if (name == key::cxx_library) {
    seen.cxx_library = std::filesystem::path(value).lexically_normal().string();
  } else if (name == key::file) {
    seen.inputs.files.emplace_back(value);
  } else if (name == key::variable) {
    seen.inputs.variables.emplace_back(value);
  } else {
    return name == key::started;
  }
  return true;
}

}  // namespace

Probe::Probe(const DetectOptions& options)
    : program_(options.probe.empty() ? probe_program() : options.probe),
      limit_(options.timeout_seconds) {}

ChildSpec Probe::task(std::vector<std::string> arguments, const Variation& variation) const {
  if (variation.as_c_program) arguments.emplace(arguments.begin(), probe::as_c_flag);
  return {.program = program_,
          .arguments = std::move(arguments),
          .environment = variation.environment,
          .time_limit = limit_,
          .answers = true};
}

Probe::Transcript Probe::run(const ChildSpec& spec) {
  const ChildResult result = run_child(spec);
  Transcript transcript{.printed = last_words(result)};
  std::vector<std::string_view> answers = split(result.answers, '\0');
  answers.pop_back();  // What follows the last NUL was cut off.
  for (const std::string_view answer : answers) {
    const std::size_t space = answer.find(' ');
    const std::string_view name = answer.substr(0, space);
    const std::string_view value = answer.substr(space + 1);
    if (name == key::done) return transcript;
    if (!take_witness(name, value, transcript.seen)) transcript.answers.emplace_back(name, value);
  }
  const std::string ending =
      describe_ending(result) + (transcript.printed.empty() ? "" : ": " + transcript.printed);
  if (result.ending == Ending::timed_out) {
    transcript.status = DriverStatus::timeout;
    transcript.ending = fmt::format("timeout: no answer within {:g} s", limit_.count());
  } else if (answers.empty()) {
    // The probe answers before it loads any driver, so no driver is to blame.
    transcript.seen.started = false;
    const std::scoped_lock lock(mutex_);
    start_error_ = fmt::format("{} {}", program_.string(), ending);
  } else {
    // A driver that ends the process it was loaded into is as fatal to an app as a fault.
    transcript.status = DriverStatus::crashed;
    transcript.ending = ending;
  }
  return transcript;
}

Probe::Transcript Probe::run_with_driver(const std::string& library, ChildSpec spec) {
  const SoleDriver only(library, spec);
  if (!is_the_loader(library)) keep_platforms_unsorted(spec);
  return run(spec);
}

ListingRun Probe::listing_of(Transcript transcript) {
  // No driver is loaded by then. A loader whose file is cut short ends the process with SIGBUS.
  if (transcript.status == DriverStatus::crashed && !transcript.answers.empty() &&
      transcript.answers.back().first == key::opening_loader) {
    auto& [name, value] = transcript.answers.back();
    name = key::no_loader;
    value += ' ' + transcript.ending;
    transcript.status = DriverStatus::ok;
  }
  ProbeListing listing{.status = transcript.status, .detail = transcript.ending};
  Answers stray;
  Answers* subject = &stray;
  std::string fault;
  for (auto& [name, value] : transcript.answers) {
    if (name == key::platform) {
      subject = &listing.platforms.emplace_back().answers;
    } else if (name == key::device && !listing.platforms.empty()) {
      subject = &listing.platforms.back().devices.emplace_back().answers;
    } else if (name == key::no_loader) {
      listing.loader_missing = true;
      fault = "the OpenCL loader does not load: " + value;
    } else if (name == key::fault) {
      fault = value;
    } else {
      (*subject)[name] = std::move(value);
    }
  }
  if (listing.status == DriverStatus::ok && !fault.empty()) {
    listing.status = listing.has_devices() ? DriverStatus::ok : DriverStatus::failed;
    listing.detail = fault;
  } else if (listing.status == DriverStatus::ok && !listing.has_devices()) {
    // Rusticl without its libclc, for one, says why only in print.
    listing.detail = std::move(transcript.printed);
  }
  return {std::move(listing), std::move(transcript.seen)};
}

ProofRun Probe::proof_of(Transcript transcript) {
  Answers answers;
  for (auto& [name, value] : transcript.answers) answers[name] = std::move(value);
  if (transcript.status != DriverStatus::ok) {
    answers.emplace(cut_short_key, to_string(transcript.status));
    answers.emplace(ending_key, transcript.ending);
  }
  return {std::move(answers), std::move(transcript.seen)};
}

ListingRun Probe::list_driver(const std::string& library, const Variation& variation) {
  return listing_of(run_with_driver(library, task({"list", library}, variation)));
}

ListingRun Probe::list_only_driver(const std::string& library) {
  ChildSpec spec = task({"list", library});
  keep_platforms_unsorted(spec);
  return listing_of(run(spec));
}

ListingRun Probe::list_all_drivers(const Variation& variation) {
  return listing_of(run(task({"list"}, variation)));
}

ProbeListing Probe::list_cuda() { return listing_of(run(task({"cuda"}))).listing; }

ProofRun Probe::prove(const DevicePlace& place, ProofDepth depth, const Variation& variation) {
  ChildSpec spec = task({depth == ProofDepth::measure ? "prove" : "check",
                         std::to_string(place.platform), std::to_string(place.device)},
                        variation);
  spec.answers_restart_clock = true;
  const EmptyKernelCaches caches(spec);
  return proof_of(run_with_driver(place.library, std::move(spec)));
}

Answers Probe::measure_cpu() { return proof_of(run(task({"cpu"}))).answers; }

std::string Probe::start_error() const {
  const std::scoped_lock lock(mutex_);
  return start_error_;
}

}  // namespace hostfit::client
