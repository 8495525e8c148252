#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/answer_text.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "decide/answer_json.hpp"
#include "engine/internals.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct ExplainOptions {
  RuleOptions rules;
  std::string class_name;
  std::string host;
  bool json = false;
  JudgingOptions judging;
};

void declare(cli::Command command, ExplainOptions& options) {
  options.rules.declare(command);
  command.option("--class", options.class_name, "The class to explain")
      .placeholder("NAME")
      .required();
  command.flag("--json", options.json, "Print one JSON object");
  options.judging.declare(command);
  command.option("HOST", options.host, "A file that describes a host, or - for standard input")
      .required();
}

Json explanation_to_json(const ExplainOptions& options, const Explanation& explanation,
                         const std::string& refusal) {
  Json devices = Json::array();
  for (const DeviceFindings& device : explanation.devices) {
    devices.push_back({{"name", device.name},
                       {"outcome", to_string(device.outcome)},
                       {"chosen", device.chosen},
                       {"conditions", findings_to_json(device.findings)}});
  }
  const Outcome outcome = explanation.verdict.outcome;
  return {{"host", options.host},
          {"class", options.class_name},
          {"match", outcome == Outcome::unknown ? Json() : Json(outcome == Outcome::pass)},
          {"conditions", findings_to_json(explanation.host)},
          {"candidates", devices},
          {"repairs", explanation.repairs},
          {"refusal_message", refusal.empty() ? Json() : Json(refusal)},
          {"way_out", explanation.way_out.empty() ? Json() : Json(explanation.way_out)}};
}

void print_findings(std::string_view heading, const std::vector<Finding>& findings) {
  if (findings.empty()) return;
  std::size_t width = 0;
  for (const Finding& finding : findings) width = std::max(width, finding.tag.size());
  fmt::print("\n{}\n", printable(heading));
  for (const Finding& finding : findings) {
    const std::string_view outcome =
        finding.outcome == Outcome::fail ? "FAIL" : to_string(finding.outcome);
    fmt::print("  {:7}  {:{}}  {}\n", outcome, finding.tag, width,
               printable(fmt::format("{} - need: {}; have: {}", finding.subject, finding.need,
                                     finding.have)));
  }
}

std::string closing_words(const PlanClass& plan_class, const Explanation& explanation) {
  if (explanation.verdict.outcome == Outcome::unknown) {
    return "This kind of report lacks facts that the class needs; `hostfit detect --format json` "
           "gives them.";
  }
  if (!class_fault(plan_class).empty())
    return "No way out for the host: the project must mend the class.";
  if (explanation.way_out.empty()) {
    return "No way out found: no change that hostfit knows of makes this host match.";
  }
  if (explanation.needs_hardware) return fmt::format("Way out: {}.", explanation.way_out);
  return fmt::format("Way out: {}. With that change the host matches.", explanation.way_out);
}

void print_explanation(const ExplainOptions& options, const Question& question) {
  const auto plan_class = question.project().classes.find(options.class_name);
  const HostFacts& facts = question.facts();
  const Context& context = question.context();
  const Explanation explanation = explain(*plan_class, facts, context);
  const std::string refusal =
      explanation.verdict.outcome == Outcome::fail ? refusal_message_of(*plan_class) : "";
  if (options.json) {
    fmt::print("{}\n", to_json_line(explanation_to_json(options, explanation, refusal)));
    return;
  }

  const Verdict& verdict = explanation.verdict;
  constexpr std::array answers{"matches", "does not match", "may or may not match"};
  fmt::print("{} {} {}\n", printable(options.host),
             answers.at(static_cast<std::size_t>(verdict.outcome)), printable(options.class_name));
  print_findings("The host", explanation.host);
  for (const DeviceFindings& device : explanation.devices) {
    print_findings(device.name + (device.chosen ? ", chosen" : ""), device.findings);
  }
  fmt::print("\n");
  for (const std::string& repair : explanation.repairs)
    fmt::print("Note: {}.\n", printable(repair));
  if (!refusal.empty()) fmt::print("The project says: {}\n", printable(refusal));
  if (verdict.outcome == Outcome::pass) {
    fmt::print("A job uses {}\n", usage_to_text(verdict, command_line(*plan_class, verdict),
                                                passing_devices(*plan_class, facts, context)));
  } else {
    fmt::print("{}\n", closing_words(*plan_class, explanation));
  }
}

cli::ExitStatus explain_class(const ExplainOptions& options) {
  return for_each_host(
      options.rules.load(options.judging.dialect()), {options.host}, options.judging,
      [&](const std::string&, const Question& question) { print_explanation(options, question); });
}

}  // namespace

void add_explain_command(cli::Program& program) {
  program.add("explain", "Show how one host fares on each condition of one class", declare,
              explain_class);
}

}  // namespace hostfit::server
