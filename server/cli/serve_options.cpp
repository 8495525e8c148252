#include "cli/serve_options.hpp"

#include <fmt/core.h>

#include <fstream>

#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// Without the gateway, BOINC's scheduler had no limits, so these lie above all that is real.
http::Limits gateway_limits() {
  return {.body_bytes = std::size_t{128} << 20U,
          .pooled_bodies = 4,
          .slowest_upload_bytes_per_second = 1024,
          // Half the usual, since thousands may wait. A BOINC client's head is under 1 KiB.
          .connection_bytes = std::size_t{16} << 10U,
          .connections = 10'000,
          .connections_per_address = 5'000,
          .timeout = std::chrono::seconds(60),
          // A reply that is given up may hold jobs, which BOINC then believes to be on the host.
          .shutdown_grace = std::chrono::seconds(30),
          .requests_per_minute = 60'000};
}

}  // namespace

void declare_serve_options(cli::Command command, ServeOptions& options) {
  const auto number = [&](const char* flag, auto& target, const char* unit, double least,
                          double most, const char* help) {
    command.option(flag, target, help).placeholder(unit).between(least, most);
  };
  command.option("PROJECT", options.project, "The project's folder").required();
  command.option("--listen", options.listen, "Port 0 picks a free one").placeholder("ADDR:PORT");
  command
      .option("--db", options.database,
              "An SQLite file, or mariadb://USER:PASSWORD@HOST:PORT/DATABASE; by default, "
              "PROJECT/hostfit.db")
      .placeholder("DB")
      .environment("HOSTFIT_DB");
  command
      .option("--upstream", options.upstream,
              "Be a gateway: pass /cgi on to BOINC's own scheduler at this URL")
      .placeholder("URL");
  command.flag("--steer", options.steer,
               "With --upstream, decide which plan classes BOINC may use for each host");
  options.boinc_db.declare(command);
  number("--upstream-timeout", options.upstream_timeout, "SECONDS", 1, 3600,
         "For BOINC's scheduler to answer");
  command
      .option("--upstream-ca", options.upstream_ca,
              "The certificates to trust for an https upstream, in place of the system's")
      .placeholder("FILE")
      .environment("SSL_CERT_FILE");
  command.option("--public-url", options.public_url, "Where volunteers reach the project")
      .placeholder("URL");
  command
      .option("--trusted-proxy", options.trusted_proxies,
              "A proxy, beside loopback, whose X-Forwarded-For is believed")
      .placeholder("ADDR[/BITS]");
  command.flag(
      "--registered-only", options.registered_only,
      "Keep only hosts whose key came from account look-up, and refuse other BOINC clients");
  number("--trial-seconds", options.trial_seconds, "N", 1, 86400, "A trial's time limit");
  number("--expire-days", options.expire_days, "N", 0, 36500,
         "Delete hosts that are silent for this long while a server runs; 0 keeps them");
  number("--max-body-kib", options.max_body_kib, "N", 1, 1048576, "The largest request");
  number("--max-connections", options.max_connections, "N", 1, 100000, "Open at one time");
  number("--max-connections-per-address", options.max_connections_per_address, "N", 1, 100000,
         "Open at one time from one address that is no trusted proxy");
  number("--request-timeout", options.request_timeout, "SECONDS", 1, 3600,
         "For a request's head to arrive, and again for its body");
  number("--rate-limit", options.rate_limit, "N", 0, 1e8,
         "Requests a minute from one client address; 0 is no limit");
  command.flag("--limit-loopback", options.limit_loopback,
               "Hold direct loopback callers to the limits for an address too");
  command.option("--log-level", options.log_level, "info logs every request")
      .one_of({"info", "warning", "error"});
}

http::Limits limits_from(const ServeOptions& options) {
  http::Limits limits = options.upstream ? gateway_limits() : http::Limits{};
  if (options.max_body_kib)
    limits.body_bytes = static_cast<std::size_t>(*options.max_body_kib) * 1024;
  if (options.request_timeout) limits.timeout = std::chrono::seconds(*options.request_timeout);
  limits.connections = options.max_connections.value_or(limits.connections);
  limits.connections_per_address =
      options.max_connections_per_address.value_or(limits.connections_per_address);
  limits.requests_per_minute = options.rate_limit.value_or(limits.requests_per_minute);
  limits.exempt_loopback = !options.limit_loopback;
  limits.unmetered_folder = "/page/";
  for (const std::string& proxy : options.trusted_proxies) {
    const std::optional<http::Network> network = http::Network::parse(proxy);
    if (!network) {
      throw InputError(
          fmt::format("--trusted-proxy: {} is neither an address nor a network such "
                      "as 192.0.2.0/24",
                      in_quotes(proxy)));
    }
    limits.trusted_proxies.push_back(*network);
  }
  return limits;
}

std::optional<gateway::GatewaySettings> gateway_from(const ServeOptions& options) {
  if (!options.upstream) {
    if (options.steer) throw InputError("--steer needs --upstream, the URL of BOINC's scheduler");
    return std::nullopt;
  }
  const std::string url(trim(*options.upstream));
  const std::optional<std::string> shown = http::shown_url(url);
  // The URL may hold a password, so it is not repeated.
  if (!shown) {
    throw InputError(
        "--upstream: give the whole URL of BOINC's scheduler, such as "
        "http://127.0.0.1:8081/scheduler");
  }
  if (options.registered_only) {
    throw InputError(
        "--registered-only does not go with --upstream, since BOINC judges the accounts");
  }
  const std::string& ca_file = options.upstream_ca;
  if (shown->starts_with("https:") && !ca_file.empty() && std::ifstream(ca_file).peek() == EOF) {
    throw InputError(
        fmt::format("--upstream-ca: {} is empty or cannot be read", printable(ca_file)));
  }
  return gateway::GatewaySettings{{url, ca_file, std::chrono::seconds(options.upstream_timeout)},
                                  options.steer ? GatewayMode::steer : GatewayMode::watch,
                                  limits_from(options).body_bytes};
}

std::string public_url_from(const ServeOptions& options) {
  // BOINC's client reads the master page in pieces of 255 bytes, and misses a longer link.
  constexpr std::size_t longest = 200;
  const std::string url(trim(options.public_url));
  if (url.empty()) return {};
  const std::size_t host = url.starts_with("https://") ? 8 : 7;
  const bool has_host = url.size() > host && url[host] != '/';
  if ((host == 7 && !url.starts_with("http://")) || !has_host || url.size() > longest ||
      url.find_first_of(" \"<>&?#") != std::string::npos || printable(url) != url) {
    throw InputError(fmt::format(
        "--public-url: {} is not a plain URL of at most {} bytes, such as https://example.org/app/",
        in_quotes(url), longest));
  }
  return url.ends_with('/') ? url : url + '/';
}

}  // namespace hostfit::server
