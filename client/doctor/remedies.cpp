#include "doctor/remedies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "doctor/wording.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// systemd applies a unit's extra files in the order of their names, and `override.conf` is the
/// volunteer's own.
constexpr std::string_view drop_in_name = "zz-hostfit.conf";

std::string command_to_append(const std::vector<std::string>& lines, std::string_view file) {
  std::string command = R"(printf '%s\n')";
  for (const std::string& line : lines) command += ' ' + shell_word(line);
  return fmt::format("{} | sudo tee -a {}", command, shell_word(file));
}

std::string in_systemd_quotes(std::string_view text, bool has_specifiers) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (c == '%' && has_specifiers) quoted += '%';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace

std::string command_to_restart_boinc(const Inspection& inspection) {
  const std::string& unit = inspection.boinc.runner.unit;
  return unit.empty() ? "" : "sudo systemctl restart " + shell_word(unit);
}

Remedy then_restart_boinc(const Inspection& inspection, Remedy remedy) {
  if (!inspection.boinc.is_present()) return remedy;
  remedy.advice += " Then restart BOINC's client.";
  const std::string restart = command_to_restart_boinc(inspection);
  if (!restart.empty() && !remedy.command.empty()) remedy.command += " && " + restart;
  return remedy;
}

Remedy how_to_change_service(const Inspection& inspection, std::string advice,
                             const std::vector<std::string>& settings) {
  const std::string folder = fmt::format("/etc/systemd/system/{}.d", inspection.boinc.runner.unit);
  std::vector<std::string> lines{"[Service]"};
  lines.insert(lines.end(), settings.begin(), settings.end());
  return then_restart_boinc(
      inspection,
      {std::move(advice),
       fmt::format("sudo mkdir -p {} && {} && sudo systemctl daemon-reload", shell_word(folder),
                   command_to_append(lines, fmt::format("{}/{}", folder, drop_in_name)))});
}

Remedy how_to_set_for_boinc(const Inspection& inspection, std::string_view variable,
                            std::string_view value) {
  const BoincRunner& runner = inspection.boinc.runner;
  const std::string assignment = fmt::format("{}={}", variable, value);
  if (inspection.os == Os::windows) {
    return then_restart_boinc(
        inspection,
        {fmt::format("Set {} under \"Edit the system environment variables\".", assignment)});
  }
  if (runner.unit.empty()) {
    return then_restart_boinc(
        inspection,
        {fmt::format("Set {} in the script or session that starts BOINC. If systemd starts "
                     "it, add the line Environment={} with `sudo systemctl edit`.",
                     assignment, in_systemd_quotes(assignment, true))});
  }
  // What a file of variables sets wins over the unit's own lines.
  if (const std::string file = value_in(runner.variable_files, variable); !file.empty()) {
    const std::string line = fmt::format("{}={}", variable, in_systemd_quotes(value, false));
    return then_restart_boinc(
        inspection, {fmt::format("Set {} in {}, which BOINC's service reads.", assignment, file),
                     command_to_append({"", line}, file)});
  }
  return how_to_change_service(inspection, fmt::format("Set {} for BOINC's service.", assignment),
                               {"Environment=" + in_systemd_quotes(assignment, true)});
}

Remedy how_to_unset_for_boinc(const Inspection& inspection, std::string_view variable) {
  if (inspection.boinc.runner.unit.empty()) {
    return then_restart_boinc(
        inspection, {fmt::format("If that is not meant, take {} out of the script or session that "
                                 "starts BOINC.",
                                 variable)});
  }
  return how_to_change_service(
      inspection, fmt::format("If that is not meant, unset {} for BOINC's service.", variable),
      {fmt::format("UnsetEnvironment={}", variable)});
}

Remedy how_to_unset_here(const Inspection& inspection, std::string_view variable) {
  const std::optional<Variables>& of_boinc = inspection.boinc.runner.variables;
  if (inspection.boinc.is_our_parent || (of_boinc && of_boinc->contains(variable))) {
    return how_to_unset_for_boinc(inspection, variable);
  }
  return {fmt::format("If that is not meant, unset {} in this shell, and in the file that sets it.",
                      variable),
          fmt::format("unset {}", variable)};
}

bool WantedItems::are_in(const Variables& variables) const {
  return added_to(variables) == value_in(variables, variable);
}

std::string WantedItems::added_to(const Variables& variables) const {
  std::string value = value_in(variables, variable);
  for (const std::string& item : items) {
    if (std::ranges::count(split(value, separator), item) > 0) continue;
    if (!value.empty()) value += separator;
    value += item;
  }
  return value;
}

Remedy how_to_add(const Inspection& inspection, const WantedItems& wanted) {
  const BoincInspection& boinc = inspection.boinc;
  const Variables of_boinc = boinc.runner.variables.value_or(Variables());
  if (!boinc.is_present() || wanted.are_in(of_boinc))
    return how_to_add_in_shell(inspection, wanted);
  Remedy remedy = how_to_set_for_boinc(inspection, wanted.variable, wanted.added_to(of_boinc));
  if (boinc.runner.unit.empty() && !boinc.is_our_parent && !wanted.are_in(inspection.variables)) {
    remedy.advice += " The command serves a client that you start from this shell.";
    remedy.command = how_to_add_in_shell(inspection, wanted).command;
  }
  return remedy;
}

Remedy how_to_add_in_shell(const Inspection& inspection, const WantedItems& wanted) {
  return {inspection.boinc.is_present()
              ? fmt::format("BOINC's client needs no change. For programs that you start "
                            "yourself, set {} in this shell.",
                            wanted.variable)
              : fmt::format("Set {} for the client and its apps. To keep it, add the line to "
                            "~/.profile.",
                            wanted.variable),
          fmt::format("export {}={}", wanted.variable,
                      shell_word(wanted.added_to(inspection.variables)))};
}

std::vector<std::string> nodes_closed_to_boinc(const Inspection& inspection,
                                               const std::vector<DeviceNode>& nodes) {
  std::vector<std::string> closed;
  for (const DeviceNode& node : nodes) {
    if (inspection.boinc.runner.barriers.contains(node.path)) add_once(closed, node.path);
  }
  return closed;
}

Remedy how_to_admit_boinc(const Inspection& inspection,
                          const std::vector<std::string>& closed_nodes) {
  const BoincRunner& runner = inspection.boinc.runner;
  std::vector<std::string> groups;
  for (const std::string& node : closed_nodes) {
    const std::string& group = runner.barriers.at(node).group;
    if (group.empty()) {
      return then_restart_boinc(
          inspection,
          {fmt::format("With a udev rule, give {} to the group render, with mode 0660, and "
                       "add BOINC's user to that group.",
                       node)});
    }
    if (std::ranges::count(runner.groups_at_next_start, group) == 0) add_once(groups, group);
  }
  const std::string_view log_in = runner.unit.empty() ? " Log that user in afresh." : "";
  if (groups.empty()) {
    return {fmt::format("That user has joined the right group, but only since BOINC started.{} "
                        "Restart BOINC's client.",
                        log_in),
            command_to_restart_boinc(inspection)};
  }
  const std::string list = fmt::to_string(fmt::join(groups, ","));
  Remedy remedy{fmt::format("Add BOINC's user to the {} {}.{}",
                            groups.size() > 1 ? "groups" : "group", in_words(groups), log_in)};
  if (!runner.user.empty()) {
    remedy.command =
        fmt::format("sudo usermod -aG {} {}", shell_word(list), shell_word(runner.user));
  } else if (!runner.unit.empty()) {
    return how_to_change_service(inspection, remedy.advice,
                                 {fmt::format("SupplementaryGroups={}", fmt::join(groups, " "))});
  } else if (runner.is_this_user) {
    remedy.command = fmt::format("sudo usermod -aG {} \"$USER\"", shell_word(list));
  }
  return then_restart_boinc(inspection, remedy);
}

std::string boinc_user_title(const Inspection& inspection) {
  const std::string& user = inspection.boinc.runner.user;
  return user.empty() ? "BOINC's user" : fmt::format("BOINC's user, {},", user);
}

std::string command_to_write(std::string_view line, std::string_view file) {
  return fmt::format("echo {} | sudo tee {}", shell_word(line), shell_word(file));
}

std::string command_to_switch_off(const std::string& icd) {
  return fmt::format("sudo mv {} {}", shell_word(icd), shell_word(icd + ".off"));
}

std::string command_to_register(const System& system, const std::string& folder,
                                std::string_view library, std::string_view name) {
  const std::vector<std::string> taken = system.list(folder);
  const std::string_view stem = name.substr(0, name.find('.'));
  std::string free_name = fmt::format("{}.icd", stem);
  for (int number = 2; std::ranges::count(taken, free_name) > 0; ++number) {
    free_name = fmt::format("{}-{}.icd", stem, number);
  }
  // Root's files do not belong in a home folder.
  const std::string_view sudo = lies_in(folder, "/home") ? "" : "sudo ";
  return fmt::format("{0}mkdir -p {1} && echo {2} | {0}tee {3}", sudo, shell_word(folder),
                     shell_word(library), shell_word(folder + '/' + free_name));
}

}  // namespace hostfit::client
