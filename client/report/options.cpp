#include "report/options.hpp"

#include <fmt/format.h>

#include "formats/record.hpp"

namespace hostfit::client {
namespace {

constexpr double day = 86400;

struct Flag {
  const char* name;
  const char* placeholder;
  const char* help;
  double least = 0;  ///< For a number.
  double most = 0;
};

void visit_flags(Like<ReportOptions> auto& options, auto&& flag) {
  flag(options.host, Flag{"--host", "HOST", "Report this file, or - for stdin, not this machine"});
  flag(options.app, Flag{"--app", "NAME", "Ask about this app only"});
  flag(options.beta, Flag{"--beta", "", "Take beta versions too"});
  flag(options.download, Flag{"--download", "DIR", "Put the files here, not in the user's cache"});
  flag(options.no_download, Flag{"--no-download", "", "Only show the choice"});
  flag(options.run, Flag{"--run", "", "Run each chosen program, and report how it went"});
  flag(options.try_again,
       Flag{"--try-again", "", "Ask for new trials of versions that failed here"});
  flag(options.dry_run, Flag{"--dry-run", "", "Print what would be sent, and send nothing"});
  flag(options.json, Flag{"--json", "", "Print one JSON object"});
  flag(options.ca_file, Flag{"--ca-file", "FILE", "Trust these certificates for HTTPS"});
  flag(options.trust_key, Flag{"--trust-key", "KEY", "Trust this signing key from now on"});
  flag(options.timeout, Flag{"--timeout", "SECONDS", "How long the server may be silent", 1, 3600});
  flag(options.retries, Flag{"--retries", "N", "How often to repeat a failed request", 0, 20});
  flag(options.time_limit,
       Flag{"--time-limit", "SECONDS", "How long each program may run", 0.1, 30 * day});
  flag(options.no_verify, Flag{"--no-verify", "", "List the devices without proving them"});
  flag(options.driver_timeout,
       Flag{"--driver-timeout", "SECONDS", "As --timeout of detect", 0.1, 3600});
}

}  // namespace

void declare_report_options(cli::Command command, ReportOptions& options) {
  command.option("URL", options.url, "The project's address").placeholder("").required();
  visit_flags(options, [&]<class T>(T& target, const Flag& flag) {
    if constexpr (std::is_same_v<T, bool>) {
      command.flag(flag.name, target, flag.help);
    } else {
      cli::Argument argument = command.option(flag.name, target, flag.help);
      argument.placeholder(flag.placeholder);
      if (flag.most > 0) argument.between(flag.least, flag.most);
    }
  });
}

std::vector<std::string> to_arguments(const ReportOptions& options) {
  std::vector<std::string> arguments{"report", options.url};
  visit_flags(options, [&]<class T>(const T& value, const Flag& flag) {
    if constexpr (std::is_same_v<T, bool>) {
      if (value) arguments.emplace_back(flag.name);
    } else if constexpr (std::is_arithmetic_v<T>) {
      arguments.insert(arguments.end(), {flag.name, fmt::to_string(value)});
    } else if (value) {
      arguments.insert(arguments.end(), {flag.name, fmt::to_string(*value)});
    }
  });
  return arguments;
}

}  // namespace hostfit::client
