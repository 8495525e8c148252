#pragma once

#include <optional>
#include <string>
#include <vector>

#include "terminal/command_line.hpp"

namespace hostfit::client {

inline constexpr const char* report_summary =
    "Report this machine to a project, show its choice, and fetch the chosen files";

struct ReportOptions {
  std::string url;
  std::optional<std::string> host;
  std::optional<std::string> app;
  bool beta = false;
  std::optional<std::string> download;
  bool no_download = false;
  bool run = false;
  bool try_again = false;
  bool dry_run = false;
  bool json = false;
  std::optional<std::string> ca_file;
  std::optional<std::string> trust_key;
  int timeout = 15;
  int retries = 3;
  std::optional<double> time_limit;
  bool no_verify = false;
  std::optional<double> driver_timeout;
};

void declare_report_options(cli::Command command, ReportOptions& options);

/// The arguments, from "report" on, that give these options.
std::vector<std::string> to_arguments(const ReportOptions& options);

}  // namespace hostfit::client
