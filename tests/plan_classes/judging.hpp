#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "engine/internals.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"

namespace hostfit::test {

inline Host recorded_host(std::string_view name) {
  return read_host_file(source_path(fmt::format("tests/data/golden/hosts/{}.xml", name)));
}

inline std::string class_file(std::string_view tags) {
  return fmt::format("<plan_classes><plan_class><name>c</name>{}</plan_class></plan_classes>",
                     tags);
}

/// All that the engine says about one class and one host.
struct Answer {
  Outcome outcome;
  std::string resource;
  Usage usage;
  std::string cmdline;
  std::string driver;
  std::vector<std::string> devices;
  std::string why;
  std::string way_out;

  [[nodiscard]] bool passes() const { return outcome == Outcome::pass; }
};

/// `rules` is a stock class's name, or the tags of a class.
inline Answer ask(std::string_view rules, const Host& host, Dialect dialect = Dialect::corrected,
                  const Context& context = {}) {
  const auto plan_class = rules.starts_with('<')
                              ? ClassSet::read(class_file(rules), "f.xml", dialect).find("c")
                              : ClassSet::stock(dialect).find(rules);
  const HostFacts facts(host, dialect);
  const Verdict verdict = evaluate(*plan_class, facts, context);
  Answer answer{verdict.outcome, std::string(verdict.usage.resource), verdict.usage,
                command_line(*plan_class, verdict)};
  if (verdict.opencl != nullptr) answer.driver = to_string(driver_of(*verdict.opencl));
  answer.devices = passing_devices(*plan_class, facts, context);
  for (const Reason& reason : reasons(*plan_class, facts, context)) {
    answer.why += fmt::format("{}: {}\n", reason.tag, reason.message);
  }
  answer.way_out = way_out(*plan_class, facts, context);
  return answer;
}

inline Answer ask(std::string_view rules, const char* host) {
  return ask(rules, recorded_host(host));
}

}  // namespace hostfit::test
