#pragma once

#include <string>
#include <vector>

#include "hostfit/plan_classes/inspection.hpp"
#include "support/json.hpp"

// The parts of a verdict, as every command and route shows them.
namespace hostfit::server {

/// Adds the keys from `resource` to `cmdline`, `devices`, and those that name the chosen device.
void add_usage_keys(Json& object, const Verdict& verdict, const std::string& cmdline,
                    const std::vector<std::string>& devices);

/// A list of {"tag", "message"}.
Json reasons_to_json(const std::vector<Reason>& reasons);

/// The same usage on one line, such as "nvidia: 1 GPU + 0.3 CPUs, 1.2 TFLOPS, on RTX 4070".
std::string usage_to_text(const Verdict& verdict, const std::string& cmdline,
                          const std::vector<std::string>& devices);

/// A list of {"tag", "subject", "need", "have", "outcome"}.
Json findings_to_json(const std::vector<Finding>& findings);

}  // namespace hostfit::server
