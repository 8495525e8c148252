#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "decide/history.hpp"
#include "fleet/exclusions.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

struct ExclusionOptions {
  std::string database;
  std::optional<std::string> project;
  ExclusionThresholds least;
  bool json = false;
};

void declare_exclusions(cli::Command command, ExclusionOptions& options) {
  add_database_option(command, options.database);
  command.flag("--json", options.json, "Print one JSON object");
  command.option("--min-hosts", options.least.hosts, "Failing hosts that a proposal needs")
      .placeholder("N")
      .between(1, 1e9);
  command.option("--min-accounts", options.least.accounts, "Accounts that a proposal needs")
      .placeholder("N")
      .between(1, 1e9);
  command.option("PROJECT", options.project, "Leave out what this project refuses already");
}

/// Whether the project would still send one of the failing hosts the class on such a driver.
bool is_needed(const ProposedExclusion& proposal, const Project& project, const Store& store) {
  const std::shared_ptr<const PlanClass> rules = project.classes.find(proposal.plan_class);
  return std::ranges::any_of(proposal.hosts, [&](HostId id) {
    const std::optional<HostRecord> record = store.find_host(id);
    if (!record) return false;
    const HostFacts facts(record->host, project.dialect, project.settings);
    const Verdict verdict = evaluate(*rules, facts, {});
    return verdict.outcome == Outcome::pass && covers(proposal, setup_of(record->host, verdict));
  });
}

void print_proposal(const ProposedExclusion& proposal) {
  std::string range = to_string(proposal.first_driver);
  if (proposal.last_driver != proposal.first_driver) {
    range += " to " + to_string(proposal.last_driver);
  }
  fmt::print("{} fails with {} driver {} on {}\n", printable(proposal.plan_class),
             printable(proposal.driver), range,
             proposal.device.empty() ? "every model tried" : printable(proposal.device));
  fmt::print("  {} on {}, from {} and {}\n", counted(proposal.failures, "failure"),
             counted(std::ssize(proposal.hosts), "host"), counted(proposal.accounts, "account"),
             counted(proposal.addresses, "address range"));
  fmt::print("  it works on {} that this would refuse, and on {} besides\n",
             counted(proposal.working_hosts, "host"), proposal.working_elsewhere);
  if (proposal.working_elsewhere == 0) {
    fmt::print("  the fault may lie with the build, and not with the driver\n");
  }
  fmt::print("Paste into the class {} in plan_class_spec.xml:\n{}\n",
             printable(proposal.plan_class), exclusion_xml(proposal));
}

cli::ExitStatus run_exclusions(const ExclusionOptions& options) {
  const Store store(options.database, Store::Mode::existing);
  std::vector<ProposedExclusion> proposals = propose_exclusions(store, options.least);
  if (options.project) {
    const Project project = load_project(*options.project, Dialect::corrected);
    std::erase_if(proposals, [&](const auto& one) { return !is_needed(one, project, store); });
  }

  if (options.json) {
    Json list = Json::array();
    for (const ProposedExclusion& proposal : proposals) list.push_back(exclusion_json(proposal));
    fmt::print("{}\n", to_json_line({{"exclusions", std::move(list)}}));
    return cli::ExitStatus::done;
  }
  for (const ProposedExclusion& proposal : proposals) print_proposal(proposal);
  fmt::print("{}\n",
             proposals.empty()
                 ? "There is no exclusion to propose."
                 : "Nothing was changed. Hosts can lie: `diff` shows whom an edit refuses.");
  return cli::ExitStatus::done;
}

}  // namespace

void add_exclusions_command(cli::Program& program) {
  program.add("exclusions", "Propose excluding the drivers on which trials keep failing",
              declare_exclusions, run_exclusions);
}

}  // namespace hostfit::server
