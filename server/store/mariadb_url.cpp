#include "store/mariadb_url.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit::server::sql {
namespace {

constexpr std::string_view scheme = "mariadb://";

[[noreturn]] void refuse(std::string_view fault) {
  throw InputError(
      fmt::format("the database URL {}; write mariadb://USER:PASSWORD@HOST:PORT/DATABASE, and add "
                  "?socket=PATH, ?tls-ca=FILE, ?tls=verify or ?tls=off if you need to",
                  fault));
}

/// Cuts `text` at its first `separator`, and returns what followed.
std::optional<std::string_view> cut(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  while (const std::optional<std::string_view> rest = cut(text, '%')) {
    const std::optional<std::string> byte = from_hex(rest->substr(0, 2));
    if (!byte || byte->size() != 1) refuse("has a % that starts no escape (a plain one is %25)");
    plain.append(text).append(*byte);
    text = rest->substr(2);
  }
  return plain.append(text);
}

void read_address(std::string_view address, MariadbUrl& url) {
  const std::size_t colon = address.rfind(':');
  if (colon != std::string_view::npos && !address.ends_with(']')) {
    const std::optional<std::uint64_t> port = parse_unsigned(address.substr(colon + 1));
    if (!port || *port == 0 || *port > UINT16_MAX) refuse("has a bad port");
    url.port = static_cast<std::uint16_t>(*port);
    address = address.substr(0, colon);
  }
  if (address.starts_with('[') && address.ends_with(']')) {
    address = address.substr(1, address.size() - 2);
  }
  url.host = address.empty() ? "localhost" : address;
}

void read_option(std::string_view option, MariadbUrl& url) {
  const std::string value = unescaped(cut(option, '=').value_or(""));
  if (value.empty()) refuse("has an option without a value");
  if (equals_any_case(option, "socket")) {
    url.socket = value;
  } else if (equals_any_case(option, "tls-ca")) {
    url.tls_ca = value;
  } else if (equals_any_case(option, "tls") && equals_any_case(value, "verify")) {
    url.tls = Encryption::verified;
  } else if (equals_any_case(option, "tls") && equals_any_case(value, "off")) {
    url.tls = Encryption::none;
  } else {
    refuse("has an unknown option");
  }
}

bool names_this_machine(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return equals_any_case(host, "localhost");
}

}  // namespace

Encryption encryption_of(const MariadbUrl& url) {
  if (url.tls) return *url.tls;
  if (!url.tls_ca.empty() || !names_this_machine(url.host)) return Encryption::verified;
  const bool uses_socket = url.host == "localhost" && (url.port == 0 || !url.socket.empty());
  return uses_socket ? Encryption::none : Encryption::if_offered;
}

bool is_database_url(std::string_view location) {
  return contains(location, "://") || to_lower(location).starts_with("mariadb:");
}

MariadbUrl parse_mariadb_url(std::string_view text) {
  text = trim(text);
  if (!equals_any_case(text.substr(0, scheme.size()), scheme)) refuse("has an unknown scheme");
  text.remove_prefix(scheme.size());

  MariadbUrl url;
  // Taking the last @ lets a password hold any character but %, unescaped.
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    std::string_view user = text.substr(0, at);
    if (const auto password = cut(user, ':')) url.password = unescaped(*password);
    url.user = unescaped(user);
    text.remove_prefix(at + 1);
  }
  for (std::optional<std::string_view> rest = cut(text, '?'); rest;) {
    std::string_view option = *rest;
    rest = cut(option, '&');
    read_option(option, url);
  }
  if (url.tls == Encryption::none && !url.tls_ca.empty()) refuse("has both tls=off and tls-ca");
  url.database = unescaped(cut(text, '/').value_or(""));
  if (url.database.empty()) refuse("names no database");
  read_address(text, url);
  return url;
}

std::string to_string(const MariadbUrl& url) {
  std::string text(scheme);
  if (!url.user.empty()) text += url.user + '@';
  text += contains(url.host, ":") ? '[' + url.host + ']' : url.host;
  if (url.port != 0) text += fmt::format(":{}", url.port);
  text += '/' + url.database;
  std::vector<std::string> options;
  if (!url.socket.empty()) options.push_back("socket=" + url.socket);
  if (url.tls) options.emplace_back(url.tls == Encryption::none ? "tls=off" : "tls=verify");
  if (!url.tls_ca.empty()) options.push_back("tls-ca=" + url.tls_ca);
  return options.empty() ? text : fmt::format("{}?{}", text, fmt::join(options, "&"));
}

}  // namespace hostfit::server::sql
