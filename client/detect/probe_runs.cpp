#include "detect/probe_runs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "detect/locations.hpp"
#include "formats/opencl/answers.hpp"
#include "probe/protocol.hpp"
#include "process/sole_driver.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace key = probe::key;

struct Transcript {
  std::vector<std::pair<std::string, std::string>> answers;
  DriverStatus status = DriverStatus::ok;
  std::string ending;  ///< How it ended, unless it finished.
};

/// A dying driver's last line often names the cause.
std::string last_words(const ChildResult& result) {
  const std::string_view text = trim(result.err);
  const std::string_view line = text.substr(text.rfind('\n') + 1);
  constexpr std::size_t longest = 200;
  return line.empty() ? "" : ": " + printable(line.substr(0, longest));
}

Transcript transcript_of(const ChildSpec& spec, const ChildResult& result) {
  Transcript transcript;
  std::vector<std::string_view> answers = split(result.answers, '\0');
  answers.pop_back();  // What follows the last NUL was cut off.
  for (const std::string_view answer : answers) {
    const std::size_t space = answer.find(' ');
    if (answer.substr(0, space) == key::done) return transcript;
    transcript.answers.emplace_back(answer.substr(0, space), answer.substr(space + 1));
  }
  if (result.ending == Ending::timed_out) {
    transcript.status = DriverStatus::timeout;
    transcript.ending = fmt::format("timeout: no answer within {:g} s", spec.time_limit.count());
  } else if (result.ending == Ending::not_started) {
    transcript.status = DriverStatus::failed;
    transcript.ending = fmt::format("{} {}", spec.program.string(), describe_ending(result));
  } else {
    // A driver that ends the process it was loaded into is as fatal to an app as a fault.
    transcript.status = DriverStatus::crashed;
    transcript.ending = describe_ending(result) + last_words(result);
  }
  return transcript;
}

ChildSpec probe_task(std::vector<std::string> arguments, Seconds limit) {
  return {.program = probe_program(),
          .arguments = std::move(arguments),
          .time_limit = limit,
          .answers = true};
}

Transcript run(const ChildSpec& spec) { return transcript_of(spec, run_child(spec)); }

Transcript run_with_driver(const std::string& library, ChildSpec spec) {
  const SoleDriver only(library, spec);
  // To sort platforms, ocl-icd asks each for its devices: one's crash would lose them all.
  spec.environment["OCL_ICD_PLATFORM_SORT"] = "none";
  return run(spec);
}

Listing listing_of(Transcript transcript) {
  Listing listing{.status = transcript.status, .detail = transcript.ending};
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
  const bool has_devices = std::ranges::any_of(
      listing.platforms, [](const RawPlatform& platform) { return !platform.devices.empty(); });
  if (listing.status == DriverStatus::ok && !fault.empty()) {
    listing.status = has_devices ? DriverStatus::ok : DriverStatus::failed;
    listing.detail = fault;
  }
  return listing;
}

Answers answers_of(Transcript transcript) {
  Answers answers;
  for (auto& [name, value] : transcript.answers) answers[name] = std::move(value);
  if (transcript.status != DriverStatus::ok) {
    answers.emplace(cut_short_key, to_string(transcript.status));
    answers.emplace(ending_key, transcript.ending);
  }
  return answers;
}

}  // namespace

Listing list_driver(const std::string& library, Seconds limit) {
  return listing_of(run_with_driver(library, probe_task({"list", library}, limit)));
}

Listing list_all_drivers(Seconds limit) { return listing_of(run(probe_task({"list"}, limit))); }

Listing list_cuda(Seconds limit) { return listing_of(run(probe_task({"cuda"}, limit))); }

Answers prove_device(const std::string& library, std::size_t platform, std::size_t device,
                     Seconds limit) {
  ChildSpec spec = probe_task({"prove", std::to_string(platform), std::to_string(device)}, limit);
  spec.answers_restart_clock = true;
  return answers_of(run_with_driver(library, std::move(spec)));
}

Answers measure_cpu(Seconds limit) { return answers_of(run(probe_task({"cpu"}, limit))); }

}  // namespace hostfit::client
