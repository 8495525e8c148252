#include "report/url.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "hostfit/common/errors.hpp"
#include "protocol/messages.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

class Url {
 public:
  /// A relative `text` is resolved against what was set before.
  bool set(const std::string& text) {
    if (curl_url_set(handle_.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return false;
    const std::string scheme = get(CURLUPART_SCHEME);
    return scheme == "http" || scheme == "https";
  }

  [[nodiscard]] std::string get(CURLUPart part) const {
    char* text = nullptr;
    curl_url_get(handle_.get(), part, &text, CURLU_NO_DEFAULT_PORT);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text != nullptr ? text : "";
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

std::string project_url(std::string_view typed) {
  Url url;
  if (!url.set(std::string(trim(typed)))) {
    throw InputError(in_quotes(typed) +
                     " is not a project's URL, which starts with http:// or https://");
  }
  if (!url.get(CURLUPART_USER).empty() || !url.get(CURLUPART_PASSWORD).empty()) {
    throw InputError("a project's URL takes no user name or password");
  }
  std::string path = url.get(CURLUPART_PATH);
  while (path.ends_with('/')) path.pop_back();
  const std::string route = fmt::format("/{}", report::route);
  if (path.ends_with(route)) path.resize(path.size() - route.size());
  const std::string port = url.get(CURLUPART_PORT);
  return fmt::format("{}://{}{}{}{}/", url.get(CURLUPART_SCHEME), to_lower(url.get(CURLUPART_HOST)),
                     port.empty() ? "" : ":", port, path);
}

std::string resolve_url(const std::string& base, const std::string& reference) {
  Url url;
  if (reference.empty() || !url.set(base) || !url.set(reference)) {
    throw ServiceError(
        fmt::format("the server gave {}, which is not an http or https URL", in_quotes(reference)));
  }
  return url.get(CURLUPART_URL);
}

}  // namespace hostfit::client
