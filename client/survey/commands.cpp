#include "survey/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detect/detect.hpp"
#include "doctor/diagnosis.hpp"
#include "formats/survey_report.hpp"
#include "hostfit/common/errors.hpp"
#include "model/disclosure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "survey/boinc_cards.hpp"
#include "survey/guest.hpp"
#include "survey/slot.hpp"
#include "system/boinc.hpp"

namespace hostfit::client {
namespace {

struct SurveyJobOptions {
  std::string libraries;
};

void declare_survey_job(cli::Command command, SurveyJobOptions& options) {
  command
      .option("--libraries", options.libraries,
              "Also report which of these libraries, with commas between them, the machine has")
      .placeholder("NAMES");
}

/// A CPU job cannot know whether the volunteer lets the GPUs work just now, so it opens none. A GPU
/// job opens only the card that BOINC's client gave it.
bool is_for_this_job(const JobSlot& slot, const BoincInspection& boinc, const Host& listed,
                     const OpenclDevice& device) {
  const auto is_it = [&](const OpenclDevice& other) {
    return other.icd == device.icd && other.platform_name == device.platform_name &&
           other.device_index == device.device_index;
  };
  if (!slot.card) return std::ranges::any_of(listed.opencl_cpu_prop, is_it);
  Host numbered = listed;
  mark_boinc_cards(numbered, boinc, slot.project_url);
  const Gpu* const card = find_given_card(numbered, *slot.card);
  return card != nullptr && std::ranges::any_of(card->opencl, is_it);
}

std::vector<HostFinding> problems_of(const Detection& detection, std::string_view project_url) {
  const auto fit_to_send = [&](const std::string& text) {
    return disclosed_text(detection.system->anonymous(text));
  };
  std::vector<HostFinding> problems;
  for (const Finding& finding : diagnose_in_boinc_job(detection, project_url)) {
    if (!is_problem(finding)) continue;
    HostFinding& problem = problems.emplace_back(HostFinding{
        .code = std::string(to_string(finding.code)),
        .message = fit_to_send(finding.message),
        .advice = fit_to_send(finding.remedy.advice),
        .command = fit_to_send(finding.remedy.command),
        .resources = finding.resources,
    });
    // A command without its folders would do something else.
    if (problem.command != finding.remedy.command) problem.command.clear();
    if (problem.advice != finding.remedy.advice || problem.command != finding.remedy.command) {
      problem.advice +=
          " The project is not told this computer's folders; `hostfit doctor` shows the whole "
          "remedy.";
    }
  }
  return problems;
}

Host survey_from(const JobSlot& slot, const SurveyJobOptions& options) {
  settle_in_slot();
  const BoincInspection boinc = inspect_boinc(System::live(), BoincSearch::own_job);
  DetectOptions detecting{.no_cache = true};
  detecting.proves = [&](const Host& listed, const OpenclDevice& device) {
    return is_for_this_job(slot, boinc, listed, device);
  };
  // BOINC starts this program in the project's folder, where files have other names.
  detecting.probe = std::filesystem::current_path() / probe_in_slot();
  const Detection detection = detect(detecting);
  if (!detection.probe_error.empty()) throw InputError(detection.probe_error);

  Host host = detection.host;
  mark_boinc_cards(host, boinc, slot.project_url);
  host = disclosed(std::move(host));
  host.client.project_url = slot.project_url;
  host.findings = problems_of(detection, slot.project_url);
  for (const std::string_view name : split(options.libraries, ',')) {
    if (!is_plain_library_name(name)) continue;
    if (const std::optional<bool> found = system_has_library(std::string(name))) {
      host.libraries.push_back({std::string(name), *found});
    }
  }
  return host;
}

cli::ExitStatus run_survey_job(const SurveyJobOptions& options) {
  if (!is_in_slot()) {
    throw InputError(
        "the survey is a job for BOINC's client, and this folder has no init_data.xml; to see what "
        "it would find, run `hostfit detect` and `hostfit doctor`");
  }
  // After a job that fails, the client waits before it asks the project for work again. So the job
  // ends well even when it has nothing to report.
  try {
    fmt::print(stderr, "hostfit survey: this job lists and tests the machine's drivers.\n{}",
               write_survey_report(survey_from(read_slot(), options)));
  } catch (const std::exception& error) {
    fmt::print(stderr, "hostfit survey: there is no report, because {}\n",
               disclosed_text(error.what()));
  }
  std::fflush(stderr);
  write_file("boinc_finish_called", "0\n");
  return cli::ExitStatus::done;
}

}  // namespace

void add_survey_command(cli::Program& program) {
  program.add("survey", "Describe this machine to a project, as a job under BOINC's client",
              declare_survey_job, run_survey_job);
}

}  // namespace hostfit::client
