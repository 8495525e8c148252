#pragma once

#include <string>
#include <vector>

#include "decide/grounds.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/json.hpp"

// The parts of an answer in JSON, as every command and route shows them.
namespace hostfit::server {

/// The name of the device's platform or, from a stock client, that of its maker.
const std::string& platform_title_of(const OpenclDevice& device);

/// Adds the keys from `resource` to `cmdline`, `devices`, and those that name the chosen device.
void add_usage_keys(Json& object, const Verdict& verdict, const std::string& cmdline,
                    const std::vector<std::string>& devices);

/// Adds `app`, `version`, `platform` and `plan_class`.
void add_version_keys(Json& object, const VersionKey& version);

/// A list of {"tag", "message"}.
Json reasons_to_json(const std::vector<Reason>& reasons);

/// A line of `select --json`, without its `host` and `assumed`.
Json ruling_to_json(const Ruling& ruling, const Grounds& grounds);

/// A list of the lines of `select --json`, each without its `host`.
Json selections_to_json(const Question& question, std::span<const App> apps);

/// A list of {"tag", "subject", "need", "have", "outcome"}.
Json findings_to_json(const std::vector<Finding>& findings);

}  // namespace hostfit::server
