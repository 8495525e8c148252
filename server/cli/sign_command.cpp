#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "catalog/signer.hpp"
#include "cli/commands.hpp"
#include "cli/remarks.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct SignOptions {
  std::string project;
  std::optional<std::string> keys;
  bool new_boinc_key = false;
  bool json = false;
};

void declare(cli::Command command, SignOptions& options) {
  command.option("--keys", options.keys, "The folder of the private keys, if not PROJECT/keys")
      .placeholder("DIR");
  command.flag("--new-boinc-key", options.new_boinc_key,
               "First replace BOINC's key, and lead clients to the new one");
  command.flag("--json", options.json, "Print one JSON object");
  command.option("PROJECT", options.project, "The project's folder, or a copy of it").required();
}

std::vector<std::string> signing_notes(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> texts;
  texts.reserve(diagnostics.size());
  for (const Diagnostic& each : diagnostics) texts.push_back(to_string(each));
  return texts;
}

void print_signing(const Signing& signing) {
  for (const std::string& file : signing.written) fmt::print("made {}\n", printable(file));
  if (signing.written.empty() && signing.faults.empty())
    fmt::print("everything is signed already\n");
  std::fflush(stdout);
  for (const std::string& text : signing_notes(signing.warnings)) {
    print_warning(text);
  }
  for (const std::string& text : signing_notes(signing.faults)) {
    print_error(text);
  }
}

cli::ExitStatus sign(const SignOptions& options) {
  const std::filesystem::path project = options.project;
  const Signing signing = sign_project(project, options.keys.value_or((project / "keys").string()),
                                       options.new_boinc_key ? BoincKey::renewed : BoincKey::kept);
  if (options.json) {
    fmt::print("{}\n", to_json_line({{"written", signing.written},
                                     {"warnings", signing_notes(signing.warnings)},
                                     {"faults", signing_notes(signing.faults)}}));
  } else {
    print_signing(signing);
  }
  return signing.faults.empty() ? cli::ExitStatus::done : cli::ExitStatus::findings;
}

}  // namespace

void add_sign_command(cli::Program& program) {
  program.add("sign", "Sign a project's versions, which also publishes them", declare, sign);
}

}  // namespace hostfit::server
