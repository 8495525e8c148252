#include "system/linux/boinc_runner.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "support/text.hpp"
#include "system/linux/accounts.hpp"
#include "system/linux/fields.hpp"
#include "system/linux/systemd_unit.hpp"
#include "system/rows.hpp"
#include "system/variables.hpp"

namespace hostfit::client {
namespace {

constexpr auto boinc_unit_names =
    std::to_array<std::string_view>({"boinc-client.service", "boinc.service"});

constexpr auto sandbox_switches =
    std::to_array<std::string_view>({"PrivateDevices", "DevicePolicy", "ProtectClock",
                                     "ProtectHome", "PrivateTmp", "MemoryDenyWriteExecute"});

using Unit = std::optional<SystemdUnit>;

Unit load_boinc_unit(const Root& root) {
  for (const std::string_view name : boinc_unit_names) {
    if (Unit unit = SystemdUnit::load(root, name)) return unit;
  }
  return std::nullopt;
}

/// A leading "-" tells systemd that the path need not exist.
std::string without_dash(const std::string& path) {
  return path.substr(path.starts_with('-') ? 1 : 0);
}

std::string data_folder_of(const SystemdUnit& unit) {
  const std::vector<std::string> command = unit.words("ExecStart");
  const auto flag = std::ranges::find(command, "--dir");
  const bool has_folder = command.end() - flag >= 2 && flag[1].starts_with('/');
  return has_folder ? flag[1] : without_dash(unit.last("WorkingDirectory"));
}

bool is_same_folder(const Root& root, const std::string& one, const std::string& other) {
  std::error_code error;
  return std::filesystem::equivalent(root.at(one), root.at(other), error);
}

/// `process` is its folder in /proc, here and below.
bool belongs_to(const Root& root, const std::string& process, const Unit& unit) {
  return unit && contains(root.read(process + "/cgroup").value_or(""), '/' + unit->name());
}

/// Another user's working folder cannot be seen, but the unit that holds the process can.
std::string find_client_process(const Root& root, const std::string& folder, const Unit& unit) {
  for (const std::string& process : root.matches("/proc/[0-9]*")) {
    const std::string name = root.read(process + "/comm").value_or("");
    if (name != "boinc\n" && name != "boinc_client\n") continue;
    if (is_same_folder(root, process + "/cwd", folder) ||
        (belongs_to(root, process, unit) && is_same_folder(root, data_folder_of(*unit), folder))) {
      return process;
    }
  }
  return {};
}

std::optional<Identity> identity_of_process(const Root& root, const std::string& process) {
  const std::string status = root.read(process + "/status").value_or("");
  // The last of each line's numbers is the one that counts for files.
  const auto user = parse_unsigned(split(field_in(status, "Uid"), '\t').back());
  if (!user) return std::nullopt;
  Identity identity{*user};
  std::vector<std::string_view> groups = split_words(field_in(status, "Groups"));
  groups.push_back(split(field_in(status, "Gid"), '\t').back());
  for (const std::string_view group : groups) {
    if (const auto number = parse_unsigned(group)) identity.groups.insert(*number);
  }
  return identity;
}

std::optional<Identity> identity_of_service(const Root& root, const SystemdUnit& unit) {
  const std::string user = unit.last("User");
  std::optional<Identity> identity = identity_of_account(root, user.empty() ? "0" : user);
  if (!identity) return identity;
  std::vector<std::string> groups = unit.words("SupplementaryGroups");
  groups.push_back(unit.last("Group"));
  for (const std::string& group : groups) {
    if (const auto number = number_of_group(root, group)) identity->groups.insert(*number);
  }
  return identity;
}

std::optional<Identity> identity_of_owner(const Root& root, const std::string& folder) {
  struct stat status{};
  if (stat(root.at(folder).c_str(), &status) != 0) return std::nullopt;
  return identity_of_account(root, std::to_string(status.st_uid));
}

bool serves_folder(const Root& root, const SystemdUnit& unit, const std::string& folder) {
  if (is_same_folder(root, data_folder_of(unit), folder)) return true;
  const std::optional<Identity> owner = identity_of_owner(root, folder);
  const std::optional<Identity> user = identity_of_service(root, unit);
  return owner && user && owner->user == user->user && owner->user != 0;
}

void describe_identity(const Root& root, const std::optional<Identity>& running,
                       const std::optional<Identity>& next, std::string& answer) {
  const std::optional<Identity>& identity = running ? running : next;
  if (!identity) return;
  add_row(answer, "identity", {identity->text()});
  add_row(answer, "user", {name_of_system_user(root, identity->user)});
  if (identity->user != 0 && identity->user == geteuid()) add_row(answer, "this-user");
  if (!running || !next) return;
  for (const std::uint64_t group : next->groups) {
    const std::string name = name_of_system_group(root, group);
    if (!running->groups.contains(group) && !name.empty()) add_row(answer, "joined", {name});
  }
}

bool is_driver_variable(std::string_view name) {
  return std::ranges::count(driver_variables, name, &DriverVariable::name) > 0;
}

template <class Assignments>
Variables variables_among(const Assignments& assignments) {
  Variables variables;
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    const std::string_view name = trim(assignment.substr(0, equals));
    if (equals == std::string_view::npos || !is_driver_variable(name)) continue;
    variables[std::string(name)] = field_in(assignment, name, '=');
  }
  return variables;
}

/// A file's variables win over the unit's own, so a remedy must know which those are.
Variables variables_of_service(const Root& root, const SystemdUnit& unit, std::string& answer) {
  Variables variables = variables_among(unit.words("Environment"));
  for (const std::string& entry : unit.values("EnvironmentFile")) {
    const std::string file = without_dash(entry);
    const std::string text = root.read(file).value_or("");
    for (const auto& [name, value] : variables_among(split(text, '\n'))) {
      variables[name] = value;
      add_row(answer, "variable-file", {name, file});
    }
  }
  for (const std::string& name : unit.words("UnsetEnvironment")) variables.erase(name);
  return variables;
}

void describe_variables(const Root& root, const std::string& process, const Unit& unit,
                        std::string& answer) {
  std::optional<Variables> variables;
  if (unit) variables = variables_of_service(root, *unit, answer);
  if (const Answer own = process.empty() ? std::nullopt : root.read(process + "/environ")) {
    variables = variables_among(split(*own, '\0'));
  }
  if (!variables) return;
  add_row(answer, "environment");
  for (const auto& [name, value] : *variables) {
    add_row(answer, "variable", {name, without_card_ids(name, value)});
  }
}

void describe_unit(const SystemdUnit& unit, std::string& answer) {
  add_row(answer, "unit", {unit.name()});
  if (std::ranges::count(unit.words("ExecStart"), "--no_gpus") > 0) add_row(answer, "no_gpus");
  for (const std::string_view key : sandbox_switches) {
    const std::string value = unit.last(key);
    if (!value.empty()) add_row(answer, "setting", {key, value});
  }
  for (const std::string& value : unit.values("DeviceAllow")) {
    add_row(answer, "setting", {"DeviceAllow", value});
  }
  for (const std::string& path : unit.words("InaccessiblePaths")) {
    add_row(answer, "setting", {"InaccessiblePaths", without_dash(path)});
  }
}

void describe_process(const Root& root, const std::string& process, std::string& answer) {
  add_row(answer, "running");
  const std::string command = root.read(process + "/cmdline").value_or("");
  if (std::ranges::count(split(command, '\0'), "--no_gpus") > 0) add_row(answer, "no_gpus");
  const std::string label = root.read(process + "/attr/current").value_or("");
  add_row(answer, "label", {trim(split(label, '\0').front())});
}

}  // namespace

Answer folder_of_boinc_service(const Root& root, const std::string& /*subject*/) {
  const Unit unit = load_boinc_unit(root);
  const std::string folder = unit ? data_folder_of(*unit) : "";
  return folder.starts_with('/') ? Answer(folder) : std::nullopt;
}

Answer describe_boinc_runner(const Root& root, const std::string& folder) {
  Unit unit = load_boinc_unit(root);
  const std::string process =
      folder == "self" ? "/proc/self" : find_client_process(root, folder, unit);
  const bool is_service = process.empty() ? unit && serves_folder(root, *unit, folder)
                                          : belongs_to(root, process, unit);
  if (!is_service) unit.reset();

  std::string answer;
  std::optional<Identity> running;
  if (!process.empty()) {
    describe_process(root, process, answer);
    running = identity_of_process(root, process);
  }
  if (unit) describe_unit(*unit, answer);
  const std::optional<Identity> next =
      unit      ? identity_of_service(root, *unit)
      : running ? identity_of_account(root, std::to_string(running->user))
                : identity_of_owner(root, folder);
  describe_identity(root, running, next, answer);
  describe_variables(root, process, unit, answer);
  return answer;
}

}  // namespace hostfit::client
