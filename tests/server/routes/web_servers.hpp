#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/paths.hpp"
#include "harness/process.hpp"

namespace hostfit::test {

/// The example on a page of the manual that is in that language, and starts with that word.
inline std::string example_in(std::string_view page, std::string_view language,
                              std::string_view first_word = {}) {
  const std::string manual = contents_of(source_path(page));
  const std::string fence = fmt::format("```{}\n", language);
  const std::size_t start = manual.find(fence + std::string(first_word)) + fence.size();
  return manual.substr(start, manual.find("```", start) - start);
}

/// Runs nginx in `folder`, with `site` inside its `http` block.
inline std::unique_ptr<Process> start_nginx(const std::string& program, const TempDir& folder,
                                            const std::string& site) {
  std::string config = "daemon off; master_process off; pid nginx.pid; events {}\nhttp {\n";
  for (const char* kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"}) {
    config += fmt::format("{0}_temp_path {0};\n", kind);
  }
  config += "access_log off;\n" + site + "}\n";
  return std::make_unique<Process>(std::vector<std::string>{
      program, "-e", "stderr", "-p", folder.path(), "-c", folder.write("nginx.conf", config)});
}

/// Runs Debian's Apache in `folder`, as a proxy that is set up by `site`.
inline std::unique_ptr<Process> start_apache(const std::string& program, const TempDir& folder,
                                             const std::string& site) {
  std::string config =
      "ServerName 127.0.0.1\nUser nobody\nGroup nogroup\nPidFile apache.pid\nDefaultRuntimeDir .\n"
      "ErrorLog apache.log\nDocumentRoot /usr/lib/apache2\n";
  for (const char* name : {"mpm_prefork", "authz_core", "proxy", "proxy_http"}) {
    config += fmt::format("LoadModule {0}_module /usr/lib/apache2/modules/mod_{0}.so\n", name);
  }
  return std::make_unique<Process>(std::vector<std::string>{
      program, "-X", "-d", folder.path(), "-f", folder.write("apache.conf", config + site)});
}

}  // namespace hostfit::test
