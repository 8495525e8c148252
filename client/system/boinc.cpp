#include "system/boinc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "formats/coproc_info.hpp"
#include "hostfit/common/errors.hpp"
#include "model/enum_names.hpp"
#include "support/text.hpp"
#include "system/boinc_files.hpp"
#include "system/linux/fields.hpp"
#include "system/rows.hpp"

namespace hostfit::client {
namespace {

constexpr std::string_view named_folder_question = "boinc-dir";

/// In the order in which they show that a client has run in a folder.
constexpr auto boinc_file_verbs =
    std::to_array<std::string_view>({"boinc-state", "boinc-coprocs", "boinc-config"});

std::vector<std::string> usual_windows_folders(const System& system) {
  constexpr std::string_view setting =
      R"(SOFTWARE\Space Sciences Laboratory, U.C. Berkeley\BOINC Setup\DATADIR)";
  std::string chosen = system.ask("registry", setting).value_or("");
  while (chosen.ends_with('\\')) chosen.pop_back();
  return {chosen, system.environment("ProgramData").value_or(R"(C:\ProgramData)") + R"(\BOINC)"};
}

std::vector<std::string> usual_linux_folders(const System& system) {
  const std::string properties = system.read_value("/etc/boinc-client/config.properties");
  std::vector<std::string> folders{system.ask("boinc-service-folder").value_or(""),
                                   std::string(field_in(properties, "data_dir", '=')),
                                   "/var/lib/boinc-client", "/var/lib/boinc"};
  if (const std::optional<std::string> home = system.environment("HOME")) {
    for (const char* below : {"/.var/app/edu.berkeley.BOINC", "/snap/boinc/current", "/BOINC"}) {
      folders.push_back(*home + below);
    }
  }
  return folders;
}

std::string find_boinc_folder(const System& system, BoincSearch search) {
  if (search == BoincSearch::own_job) return system.ask("boinc-job").value_or("");
  if (const std::optional<std::string> named = system.ask(named_folder_question)) return *named;
  const std::vector<std::string> folders =
      system.os() == Os::windows ? usual_windows_folders(system) : usual_linux_folders(system);
  for (const std::string_view verb : boinc_file_verbs) {
    for (const std::string& folder : folders) {
      // Under `sudo -u`, HOME may be a folder that this user cannot look into.
      if (!folder.empty() && system.exists(folder) && system.ask(verb, folder)) return folder;
    }
  }
  return {};
}

std::optional<std::size_t> count_in(std::string_view text) {
  const std::optional<std::uint64_t> number = parse_unsigned(text);
  return number ? std::optional(static_cast<std::size_t>(*number)) : std::nullopt;
}

/// The line of a flag that is on. Of several, the last one counts.
std::optional<std::string> line_of_flag(std::string_view answer, std::string_view tag) {
  const std::vector<Row> rows = rows_in(answer, tag, 2);
  if (rows.empty() || rows.back()[0] == "0") return std::nullopt;
  return rows.back()[1];
}

BoincOptions read_boinc_options(std::string_view answer) {
  BoincOptions options{.has_file = has_row(answer, "cc_config"),
                       .has_options = has_row(answer, "options"),
                       .has_commented_end = has_row(answer, "commented_end"),
                       .no_gpus_line = line_of_flag(answer, "no_gpus"),
                       .no_opencl_line = line_of_flag(answer, "no_opencl"),
                       .use_all_gpus = line_of_flag(answer, "use_all_gpus").has_value(),
                       .has_exclusive_apps = has_row(answer, "exclusive_gpu_app")};
  for (const auto& [tag, vendor] : ignore_tags) {
    for (const Row& row : rows_in(answer, tag, 2)) {
      const std::optional<std::size_t> number = count_in(row[0]);
      if (number) options.ignored.push_back({std::string(tag), vendor, *number, row[1]});
    }
  }
  for (const Row& row : rows_in(answer, "exclude_gpu", 5)) {
    const std::string app = row[3].substr(std::min(row[3].size(), app_name_start.size()));
    options.exclusions.push_back({row[4], row[1], count_in(row[2]), app, row[0]});
  }
  for (const Row& row : rows_in(answer, "fault", 4)) {
    const auto kind = enum_from_name<ConfigFaultKind>(row[0]);
    if (kind) options.faults.push_back({*kind, row[1], row[2], row[3]});
  }
  return options;
}

RunMode run_mode_in(std::string_view answer, std::string_view tag) {
  const std::string number = last_value_in(answer, tag);
  if (number == "3") return RunMode::never;
  return number == "1" ? RunMode::always : RunMode::by_preferences;
}

BoincState read_boinc_state(std::string_view answer) {
  BoincState state{.run_mode = run_mode_in(answer, "user_run_request"),
                   .gpu_mode = run_mode_in(answer, "user_gpu_request")};
  for (const Row& row : rows_in(answer, "gpus", 2)) {
    const Vendor vendor = enum_from_name<Vendor>(row[0]).value_or(Vendor::other);
    state.gpus_in_use[vendor] = count_in(row[1]).value_or(0);
  }
  for (const std::string_view line : split(answer, '\n')) {
    const std::vector<std::string_view> fields = split(line, '\t');
    const std::string_view key = fields.front();
    if (key == "master_url") state.projects.push_back({std::string(fields.back())});
    if (state.projects.empty()) continue;
    BoincProject& project = state.projects.back();
    if (key == "suspended_via_gui") project.is_suspended = true;
    if (key == "dont_request_more_work") project.takes_no_new_work = true;
    if (key.starts_with("no_rsc_")) project.refusals.emplace(fields.back(), key);
  }
  return state;
}

BoincRunner read_boinc_runner(std::string_view answer) {
  BoincRunner runner{.unit = last_value_in(answer, "unit"),
                     .is_running = has_row(answer, "running"),
                     .is_this_user = has_row(answer, "this-user"),
                     .user = last_value_in(answer, "user"),
                     .identity = last_value_in(answer, "identity"),
                     .confinement = last_value_in(answer, "label"),
                     .has_no_gpus_flag = has_row(answer, "no_gpus")};
  for (const Row& row : rows_in(answer, "joined", 1)) runner.groups_at_next_start.push_back(row[0]);
  for (const Row& row : rows_in(answer, "setting", 2)) runner.settings.emplace(row[0], row[1]);
  for (const Row& row : rows_in(answer, "variable-file", 2)) runner.variable_files[row[0]] = row[1];
  if (!has_row(answer, "environment")) return runner;
  Variables& variables = runner.variables.emplace();
  for (const Row& row : rows_in(answer, "variable", 2)) variables[row[0]] = row[1];
  return runner;
}

void read_boinc_files(const System& system, BoincInspection& boinc) {
  const auto answer_for = [&](std::string_view verb, const char* file) {
    std::optional<std::string> answer = system.ask(verb, boinc.folder);
    if (answer != unreadable_answer) return answer;
    boinc.unreadable.emplace_back(file);
    return std::optional<std::string>();
  };
  const std::optional<std::string> config = answer_for("boinc-config", "cc_config.xml");
  boinc.options = read_boinc_options(config.value_or(""));
  boinc.options.is_misnamed = !config && system.exists(boinc.folder + "/cc_config.xml.txt");
  if (const auto state = answer_for("boinc-state", "client_state.xml")) {
    boinc.state = read_boinc_state(*state);
  }
  const std::string preferences = system.ask("boinc-prefs", boinc.folder).value_or("");
  boinc.pauses_gpus_for_user = last_value_in(preferences, "run_gpu_if_user_active") == "0";

  const std::optional<std::string> coprocessors = answer_for("boinc-coprocs", "coproc_info.xml");
  if (!coprocessors) return;
  try {
    CoprocInfo info = read_coproc_info(*coprocessors, "coproc_info.xml");
    boinc.seen = std::move(info.host);
    boinc.warnings = std::move(info.warnings);
  } catch (const InputError& error) {
    // BOINC's client gets nothing from such a file either.
    boinc.warnings = {error.what()};
  }
}

}  // namespace

BoincInspection inspect_boinc(const System& system, BoincSearch search) {
  BoincInspection boinc{.folder = find_boinc_folder(system, search),
                        .is_our_parent = search == BoincSearch::own_job};
  if (!boinc.folder.empty()) read_boinc_files(system, boinc);
  if (!boinc.is_present()) return boinc;
  if (system.os() == Os::windows) {
    constexpr std::string_view service = R"(SYSTEM\CurrentControlSet\Services\BOINC\ImagePath)";
    boinc.runner.is_windows_service = system.ask("registry", service).has_value();
  } else {
    const std::string subject = boinc.is_our_parent ? "self" : boinc.folder;
    boinc.runner = read_boinc_runner(system.ask("boinc-runner", subject).value_or(""));
  }
  return boinc;
}

SystemRecord naming_boinc_folder(const std::string& folder) {
  if (folder.empty()) return {};
  std::error_code error;
  std::filesystem::path path = std::filesystem::absolute(folder, error).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  const auto holds = [&](std::string_view verb) {
    return ask_boinc_folder("/", verb, path.string()).has_value();
  };
  if (std::ranges::any_of(boinc_file_verbs, holds)) {
    return {{std::string(named_folder_question), path.string()}};
  }
  throw InputError({folder, 0,
                    std::filesystem::is_directory(path, error)
                        ? "is not BOINC's data folder: it holds no client_state.xml, "
                          "coproc_info.xml or cc_config.xml"
                        : "is not a folder. --boinc-dir takes the folder that BOINC's event log "
                          "names as its \"Data directory\""});
}

}  // namespace hostfit::client
