// What BOINC's client has been told to do with the devices that it can reach.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "system/boinc_files.hpp"

namespace hostfit::client {
namespace {

std::string config_file_of(const Inspection& inspection) {
  return inspection.boinc.folder + (inspection.os == Os::windows ? "\\" : "/") + "cc_config.xml";
}

std::string config_line(const Inspection& inspection, std::string_view line) {
  return fmt::format("line {} of {}", line, config_file_of(inspection));
}

/// `script` is for sed. Debian's file is a link into /etc, which must stay one.
Remedy how_to_edit_config(const Inspection& inspection, std::string advice,
                          const std::string& script) {
  Remedy remedy{std::move(advice)};
  if (inspection.os != Os::windows) {
    remedy.command = fmt::format("sudo sed -Ez --follow-symlinks -i.bak {} {}", shell_word(script),
                                 shell_word(config_file_of(inspection)));
  }
  return then_restart_boinc(inspection, remedy);
}

Remedy how_to_remove_flag(const Inspection& inspection, std::string_view tag) {
  return how_to_edit_config(inspection, "If that is not meant, take the element out.",
                            fmt::format("s#<{0}>[^<]*</{0}>|<{0} */>##g", tag));
}

Remedy how_to_add_option(const Inspection& inspection, std::string advice,
                         const std::string& element) {
  const BoincOptions& options = inspection.boinc.options;
  const bool is_plain =
      options.faults.empty() && !options.has_commented_end && inspection.boinc.unreadable.empty();
  if (!is_plain || inspection.os == Os::windows)
    return then_restart_boinc(inspection, {std::move(advice)});
  if (!options.has_file) {
    const std::string text = fmt::format("<cc_config><options>{}</options></cc_config>", element);
    return then_restart_boinc(
        inspection, {std::move(advice), command_to_write(text, config_file_of(inspection))});
  }
  // A second <options> would make the client forget the lists in the first.
  return how_to_edit_config(
      inspection, std::move(advice),
      options.has_options
          ? fmt::format(R"(s#(.*)</options>#\1{}\n</options>#)", element)
          : fmt::format(R"(s#(.*)</cc_config>#\1<options>{}</options>\n</cc_config>#)", element));
}

Finding explain_config_fault(const Inspection& inspection, const ConfigFault& fault) {
  const std::string file = config_file_of(inspection);
  const std::string place = config_line(inspection, fault.line);
  const auto faulty = [&](std::string message, std::string advice) {
    return Finding{.code = Code::boinc_config_faulty,
                   .message = std::move(message),
                   .remedy = then_restart_boinc(inspection, {std::move(advice)})};
  };
  const auto passed_over = [&](std::string_view why) {
    return fmt::format("BOINC passes over <{}> on {}, because {}.", fault.tag, place, why);
  };
  switch (fault.kind) {
    case ConfigFaultKind::byte_order_mark:
      return faulty(fmt::format("BOINC reads nothing of {}, because the file starts with a byte "
                                "order mark.",
                                file),
                    "Save it as UTF-8 without that mark, or as ANSI.");
    case ConfigFaultKind::no_start:
      return faulty(fmt::format("BOINC reads nothing of {}, because the file does not start with "
                                "<cc_config>.",
                                file),
                    "Put the options between <cc_config><options> and </options></cc_config>.");
    case ConfigFaultKind::no_end:
      return faulty(fmt::format("{} lacks the end tag </{}>.", file, fault.tag), "Add that tag.");
    case ConfigFaultKind::misplaced:
      return faulty(passed_over("it stands outside <options>"),
                    "Move it between <options> and </options>.");
    case ConfigFaultKind::misspelt:
      return faulty(passed_over("it has no option of that name"),
                    fmt::format("Write <{}>, if that was meant.", fault.meant));
    case ConfigFaultKind::bad_value:
      return faulty(passed_over("it does not hold one whole number"),
                    "Write 1 for yes and 0 for no, or one element for each device's number.");
    case ConfigFaultKind::second_options:
      return faulty(fmt::format("A further <options> on {} makes BOINC forget the lists in the one "
                                "before it, such as the GPUs to ignore.",
                                place),
                    "Put all options into one <options>.");
    case ConfigFaultKind::unclosed:
      return faulty(fmt::format("BOINC reads nothing from <{}> on {} onwards, because that "
                                "element, or one inside it, is never closed.",
                                fault.tag, place),
                    fmt::format("End it with </{}>, and check the spelling and the slash of each "
                                "end tag inside it.",
                                fault.tag));
    case ConfigFaultKind::enclosed:
      return faulty(passed_over(fmt::format("it stands inside <{}>", fault.meant)),
                    "Move it directly into <options>, which must stand directly in <cc_config>.");
    case ConfigFaultKind::past_end:
      return faulty(passed_over("it follows the first </cc_config>"),
                    "Move it into the <options> of the first <cc_config>.");
    case ConfigFaultKind::no_url:
      break;
  }
  return faulty(passed_over("it has no <url>"), "Add the project's address as <url>.");
}

/// The resources of all GPUs that the machine has, or that BOINC found.
std::vector<std::string> gpu_resources_of(const Patient& patient) {
  std::vector<std::string> resources;
  for (const Gpu& gpu : patient.host.gpus) add_once(resources, resource_name(gpu));
  for (const Card* card : patient.unoffered) add_once(resources, resource_of(card->adapter));
  if (const std::optional<Host>& seen = patient.inspection.boinc.seen) {
    for (const Gpu& gpu : seen->gpus) add_once(resources, resource_name(gpu));
  }
  return resources;
}

/// The name of the GPU that BOINC gives that number or, as far as can be told, would give it.
std::optional<std::string> name_of_numbered_gpu(const Patient& patient, Vendor vendor,
                                                std::size_t number) {
  for (const BoincGpu& gpu : patient.boinc_gpus) {
    if (gpu.seen->vendor == vendor && gpu.number == number) return gpu.seen->name;
  }
  std::vector<std::string> names;
  for (const Gpu& gpu : patient.host.gpus) {
    if (gpu.vendor == vendor) names.push_back(gpu.name);
  }
  for (const Card* card : patient.unoffered) {
    if (vendor_of(card->adapter) == vendor) names.push_back(title_of(card->adapter));
  }
  return number < names.size() ? std::optional(names[number]) : std::nullopt;
}

std::string_view project_title(std::string_view url) {
  return url.substr(url.starts_with(project_url_start) ? project_url_start.size() : 0);
}

/// Why an exclusion does nothing; empty when it is sound.
std::string flaw_of(const Patient& patient, const GpuExclusion& exclusion) {
  const std::optional<BoincState>& state = patient.inspection.boinc.state;
  if (state && !state->projects.empty() &&
      std::ranges::count(state->projects, exclusion.url, &BoincProject::url) == 0) {
    return fmt::format("BOINC is attached to no project at {}", project_title(exclusion.url));
  }
  const auto has_type = [&](const Gpu& gpu) { return boinc_type_of(gpu) == exclusion.type; };
  if (exclusion.type.empty() || std::ranges::any_of(patient.host.gpus, has_type) ||
      std::ranges::count(known_resources, exclusion.type, &KnownResource::boinc_type) > 0) {
    return {};
  }
  return fmt::format("{} is no type of GPU. BOINC's types are NVIDIA, ATI and intel_gpu",
                     in_quotes(exclusion.type));
}

Finding explain_exclusion(const Patient& patient, const GpuExclusion& exclusion) {
  Finding finding{Code::boinc_excludes_gpu};
  std::vector<std::string> gpus;
  for (const std::string& resource : gpu_resources_of(patient)) {
    if (!exclusion.type.empty() && resource_of_boinc_type(exclusion.type) != resource) continue;
    const KnownResource* row = find_resource(resource);
    const std::optional<std::string> name =
        exclusion.number && row != nullptr
            ? name_of_numbered_gpu(patient, row->vendor, *exclusion.number)
            : std::nullopt;
    if (exclusion.number && row != nullptr && !name) continue;
    gpus.push_back(name ? fmt::format("{} {} ({})", row->title, *exclusion.number, *name)
                        : fmt::format("every {}", title_of_resource(resource)));
    finding.resources.push_back(resource);
  }
  if (gpus.empty() || !exclusion.app.empty()) finding.severity = Severity::info;
  finding.message = fmt::format(
      "<exclude_gpu> on {} keeps {}{} off {}.", config_line(patient.inspection, exclusion.line),
      exclusion.app.empty() ? "" : "the app " + exclusion.app + " of ",
      project_title(exclusion.url),
      gpus.empty() ? "a GPU that this machine does not have" : in_words(gpus));
  finding.remedy =
      then_restart_boinc(patient.inspection, {"If that is not meant, take the element out."});
  return finding;
}

Remedy how_to_resume(const Inspection& inspection, std::string_view menu, std::string_view flag) {
  Remedy remedy{fmt::format("In the Manager's Activity menu, choose \"{}\".", menu)};
  // boinccmd finds the client's password in the data folder.
  if (inspection.os != Os::windows) {
    remedy.command =
        fmt::format("(cd {} && sudo boinccmd {} auto)", shell_word(inspection.boinc.folder), flag);
  }
  return remedy;
}

struct Reluctance {
  std::string_view reason;
  std::string_view advice;
};

/// Why BOINC asks that project for no work for that type of GPU, if it does not.
std::optional<Reluctance> reluctance_of(const BoincProject& project, std::string_view type) {
  if (project.is_suspended) {
    return Reluctance{"the project is suspended", "Resume it on the Manager's Projects tab."};
  }
  if (project.takes_no_new_work) {
    return Reluctance{"the project is set to \"No new tasks\"",
                      "Allow new tasks on the Manager's Projects tab."};
  }
  const auto refusal = project.refusals.find(type);
  if (refusal == project.refusals.end()) return std::nullopt;
  if (refusal->second == "no_rsc_pref") {
    return Reluctance{"your preferences at that project rule it out",
                      "Allow that kind of GPU in the project preferences on its web site, and then "
                      "update the project in the Manager."};
  }
  if (refusal->second == "no_rsc_ams") {
    return Reluctance{"your account manager rules it out",
                      "Allow that kind of GPU on the account manager's web site."};
  }
  if (refusal->second == "no_rsc_apps") {
    return Reluctance{"the project has no apps for it", "Join a project that has."};
  }
  return Reluctance{"cc_config.xml excludes it", "Take out that project's <exclude_gpu>."};
}

}  // namespace

void check_boinc_files(const Patient& patient, Findings& findings) {
  const Inspection& inspection = patient.inspection;
  const BoincInspection& boinc = inspection.boinc;
  if (!boinc.unreadable.empty()) {
    findings.push_back({Code::boinc_unreadable,
                        Severity::info,
                        fmt::format("This user cannot read {} in {}, so a cause that lies there "
                                    "would be missed.",
                                    in_words(boinc.unreadable), boinc.folder),
                        {"Run the doctor again as BOINC's user, or as an administrator."}});
  }
  if (boinc.options.is_misnamed) {
    findings.push_back(
        {.code = Code::boinc_config_faulty,
         .message = fmt::format("BOINC does not read {}.txt, because of its name.",
                                config_file_of(inspection)),
         .remedy = then_restart_boinc(inspection, {"Rename it to cc_config.xml. Windows hides the "
                                                   "ending .txt unless it is told to show it."})});
  }
  for (const ConfigFault& fault : boinc.options.faults) {
    findings.push_back(explain_config_fault(inspection, fault));
  }
}

void check_boinc_switches(const Patient& patient, Findings& findings) {
  const Inspection& inspection = patient.inspection;
  const BoincOptions& options = inspection.boinc.options;
  const std::vector<std::string> resources = gpu_resources_of(patient);
  const bool costs_work = !resources.empty() || patient.has_usable_device();
  const auto add = [&](std::string message, Remedy remedy) {
    findings.push_back({Code::boinc_gpus_off, costs_work ? Severity::error : Severity::info,
                        std::move(message), std::move(remedy), "", resources});
  };
  if (options.no_gpus_line) {
    add(fmt::format(
            "BOINC looks for no GPU, and for no OpenCL on the CPU, because of <no_gpus> on {}.",
            config_line(inspection, *options.no_gpus_line)),
        how_to_remove_flag(inspection, "no_gpus"));
  }
  if (options.no_opencl_line) {
    add(fmt::format("BOINC uses no OpenCL driver, because of <no_opencl> on {}.",
                    config_line(inspection, *options.no_opencl_line)),
        how_to_remove_flag(inspection, "no_opencl"));
  }
  if (inspection.boinc.runner.has_no_gpus_flag) {
    add("BOINC looks for no GPU, because its client is started with --no_gpus.",
        then_restart_boinc(inspection,
                           {"If that is not meant, take the flag out of the command that "
                            "starts it. `systemctl cat` shows a service's command."}));
  }
  if (inspection.boinc.runner.is_windows_service) {
    add("BOINC is installed as a Windows service, and then looks for no GPU.",
        {"Run BOINC's installer again, and under \"Advanced\" clear \"Service Install\". Your "
         "projects and jobs are kept."});
  }
}

void check_ignored_gpus(const Patient& patient, Findings& findings) {
  const Inspection& inspection = patient.inspection;
  for (const IgnoredGpu& ignored : inspection.boinc.options.ignored) {
    const KnownResource& row = *find_resource(ignored.vendor);
    const auto is_its_repeat = [&](const BoincGpu& gpu) {
      return gpu.is_repeat && gpu.seen->vendor == ignored.vendor && gpu.number == ignored.number;
    };
    // That is how a card that two drivers offer is kept from being counted twice.
    if (std::ranges::any_of(patient.boinc_gpus, is_its_repeat)) continue;
    const std::optional<std::string> name =
        name_of_numbered_gpu(patient, ignored.vendor, ignored.number);
    findings.push_back(
        {Code::boinc_ignores_gpu,
         name ? Severity::error : Severity::info,
         fmt::format("BOINC ignores {} {} ({}), because of <{}> on {}.", row.title, ignored.number,
                     name.value_or("there is none at present"), ignored.tag,
                     config_line(inspection, ignored.line)),
         how_to_edit_config(inspection, "If that is not meant, take the element out.",
                            fmt::format(R"(s#<{0}>\s*0*{1}\s*</{0}>##g)", ignored.tag,
                                        ignored.number == 0 ? "" : std::to_string(ignored.number))),
         "",
         {std::string(row.name)}});
  }
}

void check_lesser_gpus(const Patient& patient, Findings& findings) {
  const Inspection& inspection = patient.inspection;
  Finding finding{Code::boinc_skips_lesser_gpu};
  std::vector<std::string> titles;
  std::string elements = "<use_all_gpus>1</use_all_gpus>";
  for (const BoincGpu& gpu : patient.boinc_gpus) {
    if (gpu.use == BoincUse::ignored) continue;
    if (gpu.use == BoincUse::lesser && !gpu.is_repeat) {
      titles.push_back(gpu.title());
      add_once(finding.resources, resource_name(*gpu.seen));
    }
    const auto tag = std::ranges::find(ignore_tags, gpu.seen->vendor, &GpuTag::vendor);
    if (!gpu.is_repeat || tag == ignore_tags.end()) continue;
    // With all GPUs in use, a card that BOINC lists twice would get two jobs at once.
    const std::string element = fmt::format("<{0}>{1}</{0}>", tag->name, gpu.number);
    elements += element;
    if (gpu.use != BoincUse::used) continue;
    findings.push_back(
        {Code::several_drivers, Severity::info,
         fmt::format("BOINC's {} is a card that it has counted already, through another driver, so "
                     "that card gets two jobs at once.",
                     gpu.title()),
         how_to_add_option(
             inspection,
             fmt::format("Add {} to the <options> of {}.", element, config_file_of(inspection)),
             element)});
  }
  if (titles.empty()) return;
  finding.message = fmt::format(
      "BOINC does not use {}. Of each maker's GPUs it uses only the best, and those of the same "
      "generation with about as much memory.",
      in_words(titles));
  finding.remedy = how_to_add_option(
      inspection,
      fmt::format("Add {} to the <options> of {}.", elements, config_file_of(inspection)),
      elements);
  findings.push_back(std::move(finding));
}

void check_gpus_in_use(const Patient& patient, Findings& findings) {
  const BoincInspection& boinc = patient.inspection.boinc;
  if (!boinc.state || !boinc.unreadable.empty()) return;
  for (const Vendor vendor : {Vendor::nvidia, Vendor::amd, Vendor::intel}) {
    const auto wanted = static_cast<std::size_t>(
        std::ranges::count_if(patient.boinc_gpus, [&](const BoincGpu& gpu) {
          return gpu.seen->vendor == vendor && gpu.use == BoincUse::used;
        }));
    const auto entry = boinc.state->gpus_in_use.find(vendor);
    const std::size_t in_use = entry != boinc.state->gpus_in_use.end() ? entry->second : 0;
    if (in_use >= wanted) continue;
    const KnownResource& row = *find_resource(vendor);
    findings.push_back(
        {.code = Code::boinc_needs_restart,
         .message =
             fmt::format("BOINC uses {} of the {} that cc_config.xml now allows. It chooses "
                         "GPUs only when it starts, and \"Read config files\" is not enough.",
                         in_use, counted(wanted, row.title)),
         .remedy = {"Restart BOINC's client.", command_to_restart_boinc(patient.inspection)},
         .resources = {std::string(row.name)}});
  }
}

void check_gpu_exclusions(const Patient& patient, Findings& findings) {
  for (const GpuExclusion& exclusion : patient.inspection.boinc.options.exclusions) {
    const std::string flaw = flaw_of(patient, exclusion);
    if (flaw.empty()) {
      findings.push_back(explain_exclusion(patient, exclusion));
      continue;
    }
    findings.push_back({Code::boinc_config_faulty,
                        Severity::info,
                        fmt::format("<exclude_gpu> on {} does nothing, because {}.",
                                    config_line(patient.inspection, exclusion.line), flaw),
                        {"Correct the element, or take it out."}});
  }
}

void check_boinc_activity(const Patient& patient, Findings& findings) {
  const Inspection& inspection = patient.inspection;
  const BoincState state = inspection.boinc.state.value_or(BoincState{});
  const std::vector<std::string> resources = gpu_resources_of(patient);
  if (state.run_mode == RunMode::never) {
    findings.push_back(
        {.code = Code::boinc_suspended,
         .message = "All computing is suspended in BOINC.",
         .remedy = how_to_resume(inspection, "Run based on preferences", "--set_run_mode")});
  }
  if (resources.empty()) return;
  if (state.gpu_mode == RunMode::never) {
    findings.push_back(
        {.code = Code::boinc_suspended,
         .message = "Computing on GPUs is suspended in BOINC.",
         .remedy = how_to_resume(inspection, "Use GPU based on preferences", "--set_gpu_mode"),
         .resources = resources});
  }
  if (state.gpu_mode == RunMode::by_preferences && inspection.boinc.pauses_gpus_for_user) {
    findings.push_back(
        {Code::boinc_gpu_waits,
         Severity::info,
         "BOINC pauses GPU work while somebody uses the computer.",
         {"To have it go on, clear \"Suspend GPU computing\" for a computer in use, in "
          "the Manager's computing preferences."}});
  }
  if (inspection.boinc.options.has_exclusive_apps) {
    findings.push_back(
        {Code::boinc_gpu_waits,
         Severity::info,
         "BOINC pauses GPU work while a program that <exclusive_gpu_app> names runs.",
         {"If that is not meant, take the element out of " + config_file_of(inspection) + '.'}});
  }
}

void check_boinc_projects(const Patient& patient, Findings& findings) {
  const std::optional<BoincState>& state = patient.inspection.boinc.state;
  if (!state) return;
  for (const auto& [vendor, count] : state->gpus_in_use) {
    const KnownResource* row = find_resource(vendor);
    if (row == nullptr || count == 0) continue;
    const std::string_view type = row->boinc_type;
    // Keeping one project off a GPU is a choice. A GPU that no project may use is idle.
    const bool is_idle = std::ranges::all_of(state->projects, [&](const BoincProject& project) {
      return reluctance_of(project, type).has_value();
    });
    if (state->projects.empty() && !patient.inspection.boinc.is_our_parent) {
      findings.push_back({Code::boinc_asks_no_work,
                          Severity::info,
                          "BOINC is attached to no project.",
                          {"Add one in the Manager's Tools menu."}});
    }
    for (const BoincProject& project : state->projects) {
      const std::optional<Reluctance> reluctance = reluctance_of(project, type);
      if (!reluctance) continue;
      findings.push_back({Code::boinc_asks_no_work,
                          is_idle ? Severity::error : Severity::info,
                          fmt::format("BOINC asks {} for no work for the {}, because {}.",
                                      project_title(project.url), row->title, reluctance->reason),
                          {std::string(reluctance->advice)},
                          "",
                          {std::string(row->name)}});
    }
  }
}

}  // namespace hostfit::client
