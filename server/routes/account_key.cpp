#include "routes/account_key.hpp"

#include <algorithm>
#include <cstring>

#include "support/text.hpp"

namespace hostfit::server {

void hide_account_key(std::string& text, std::string_view key) {
  constexpr std::size_t shortest_secret = 8;
  if (key.size() < shortest_secret) return;
  // memmem takes linear time, whatever the key and the text.
  char* const end = text.data() + text.size();
  for (char* at = text.data();
       (at = static_cast<char*>(memmem(at, end - at, key.data(), key.size()))) != nullptr;) {
    at = std::fill_n(at, key.size(), '*');
  }
}

void hide_account_key(SchedulerRequest& request) {
  for (ReportedResult& result : request.results) {
    hide_account_key(result.stderr_out, request.authenticator);
  }
}

std::string_view before_any_quote(std::string_view complaint) {
  return trim(complaint.substr(0, complaint.find_first_of("\"'")));
}

}  // namespace hostfit::server
