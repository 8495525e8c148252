#include "cli/serve_options.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace hostfit::server {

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
  number("--max-body-kib", options.max_body_kib, "N", 1, 16384, "The largest request");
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
  http::Limits limits{.body_bytes = static_cast<std::size_t>(options.max_body_kib) * 1024,
                      .connections = options.max_connections,
                      .connections_per_address = options.max_connections_per_address,
                      .timeout = std::chrono::seconds(options.request_timeout),
                      .requests_per_minute = options.rate_limit,
                      .exempt_loopback = !options.limit_loopback,
                      .unmetered_folder = "/page/"};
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
