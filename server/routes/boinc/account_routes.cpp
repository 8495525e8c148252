#include <fmt/core.h>

#include "catalog/keys/digest.hpp"
#include "formats/xml/writer.hpp"
#include "routes/boinc/boinc_routes.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// BOINC's numbers, by which its Manager picks what to tell the volunteer.
enum class AccountError {
  not_found = -136,
  email_in_use = -137,
  project_down = -183,
  bad_email = -205,
  bad_password = -206,
  creation_disabled = -208,
};

constexpr std::size_t max_email_bytes = 254;
constexpr int min_password_length = 6;

http::Response account_error(AccountError number, std::string_view message) {
  xml::Writer xml;
  xml.open("error");
  xml.integer("error_num", static_cast<int>(number));
  xml.text("error_msg", message);
  xml.close();
  return http::xml_response(200, xml.str());
}

http::Response account_out(std::string_view key) {
  xml::Writer xml;
  xml.open("account_out");
  xml.text("authenticator", key);
  xml.close();
  http::Response response = http::xml_response(200, xml.str());
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

http::Response look_up_account(const Call& call, std::string_view email, std::string_view key) {
  const AccountMatch match = call.store.match_account(email, key);
  if (match == AccountMatch::wrong_key) {
    return account_error(AccountError::bad_password, "The password is wrong");
  }
  if (match == AccountMatch::unknown) {
    if (call.policy.registered_only) {
      return account_error(AccountError::not_found, "No account has this email address");
    }
    // Any key is welcome. The password may be mistyped, so the address stays free for others.
    call.store.note_lookup(email, key);
  }
  return account_out(key);
}

enum class Wish { look_up, create };

/// The store has only hashes, so the key is worked out afresh from the credentials each time.
http::Response answer_account(const Call& call, Wish wish) {
  const std::string email = to_lower(trim(call.request.parameter("email_addr").value_or("")));
  const std::string password = to_lower(trim(call.request.parameter("passwd_hash").value_or("")));
  const std::string& secret = call.snapshot.keys.account_secret;
  if (secret.empty()) {
    return account_error(AccountError::creation_disabled,
                         "This project has no accounts; attach with a key of your own choosing");
  }
  if (email.empty() || email.size() > max_email_bytes) {
    return account_error(AccountError::bad_email, "The email address is missing or too long");
  }
  if (password.empty()) return account_error(AccountError::bad_password, "The password is missing");

  const std::string credentials = fmt::format("{}:{}{}", email.size(), email, password);
  const std::string key = hmac_sha256_hex(secret, credentials).substr(0, 32);
  if (wish == Wish::look_up) return look_up_account(call, email, key);
  if (call.store.register_account(email, key)) return account_out(key);
  return account_error(AccountError::email_in_use, "The email address is already in use");
}

}  // namespace

http::Response answer_project_config(Call& call) {
  xml::Writer xml;
  xml.open("project_config");
  xml.text("name", call.snapshot.project.name);
  xml.text("master_url", call.project_url);
  xml.integer("min_passwd_length", min_password_length);
  xml.open("platforms");
  for (const std::string& platform : offered_platforms(call.snapshot.project)) {
    xml.open("platform");
    xml.text("platform_name", platform);
    xml.close();
  }
  xml.close();
  xml.close();
  return http::xml_response(200, xml.str());
}

http::Response answer_account_lookup(Call& call) { return answer_account(call, Wish::look_up); }

http::Response answer_account_creation(Call& call) { return answer_account(call, Wish::create); }

http::Response account_back_off(std::string_view message) {
  return account_error(AccountError::project_down, message);
}

}  // namespace hostfit::server
