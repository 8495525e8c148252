#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "catalog/rules.hpp"
#include "cli/answer_text.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/remarks.hpp"
#include "decide/answer_json.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct CheckOptions {
  RuleOptions rules;
  std::vector<std::string> class_names;
  std::vector<std::string> hosts;
  bool json = false;
  JudgingOptions judging;
};

void declare(cli::Command command, CheckOptions& options) {
  options.rules.declare(command);
  command.option("--class", options.class_names, "Only this class; may be repeated")
      .placeholder("NAME");
  command.flag("--json", options.json, "Print one JSON object a line");
  options.judging.declare(command);
  command.option("HOST", options.hosts, "A file that describes a host, or - for standard input")
      .required();
}

Json verdict_to_json(const std::string& path, const PlanClass& plan_class, const HostFacts& facts,
                     const Context& context) {
  const Verdict verdict = evaluate(plan_class, facts, context);
  Json line{{"host", path}, {"class", class_name(plan_class)}, {"match", nullptr}};
  if (verdict.outcome != Outcome::unknown) line["match"] = verdict.outcome == Outcome::pass;
  if (verdict.outcome == Outcome::pass) {
    add_usage_keys(line, verdict, command_line(plan_class, verdict),
                   passing_devices(plan_class, facts, context));
  } else {
    line["reasons"] = reasons_to_json(reasons(plan_class, facts, context));
  }
  return line;
}

void print_verdict(const PlanClass& plan_class, const HostFacts& facts, const Context& context,
                   std::size_t width) {
  const auto print_row = [&](std::string_view name, std::string_view answer,
                             std::string_view text) {
    fmt::print("  {:{}}  {:7}  {}\n", name, width, answer, text);
  };
  const Verdict verdict = evaluate(plan_class, facts, context);
  std::string name = printable(class_name(plan_class));
  if (verdict.outcome == Outcome::pass) {
    print_row(name, "yes",
              usage_to_text(verdict, command_line(plan_class, verdict),
                            passing_devices(plan_class, facts, context)));
    return;
  }
  std::string_view answer = verdict.outcome == Outcome::fail ? "no" : "unknown";
  for (const Reason& reason : reasons(plan_class, facts, context)) {
    print_row(std::exchange(name, {}), std::exchange(answer, {}), reason.message);
  }
}

cli::ExitStatus check(const CheckOptions& options) {
  const Project project = options.rules.load(options.judging.dialect());
  const std::vector<std::string> names =
      options.class_names.empty() ? classes_in_use(project) : options.class_names;
  if (names.empty()) print_note("there is no class to check");
  std::vector<std::shared_ptr<const PlanClass>> classes;
  std::size_t width = 1;
  for (const std::string& name : names) {
    classes.push_back(project.classes.find(name));
    width = std::max(width, std::min<std::size_t>(name.size(), 32));
  }
  return for_each_host(
      project, options.hosts, options.judging, [&](const std::string& path, const Question& asked) {
        const HostFacts& facts = asked.facts();
        const Context& context = asked.context();
        if (!options.json) fmt::print("{}\n", printable(path));
        for (const auto& plan_class : classes) {
          if (options.json) {
            fmt::print("{}\n", to_json_line(verdict_to_json(path, *plan_class, facts, context)));
          } else {
            print_verdict(*plan_class, facts, context, width);
          }
        }
      });
}

}  // namespace

void add_check_command(cli::Program& program) {
  program.add("check", "Say which plan classes each host matches", declare, check);
}

}  // namespace hostfit::server
