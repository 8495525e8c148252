#include "report/http.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <optional>
#include <thread>

#include "hostfit/common/errors.hpp"
#include "protocol/messages.hpp"
#include "report/notices.hpp"
#include "report/os.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

constexpr Seconds first_pause{0.5};
constexpr Seconds longest_pause{60};
constexpr int most_timeouts = 2;
constexpr long most_redirects = 5;
constexpr long stalled_bytes_per_second = 100;
/// A report's whole exchange may take this many time-outs, however steadily it trickles.
constexpr long timeouts_per_report = 4;
constexpr std::size_t max_refusal_bytes = 4096;

/// Why one attempt did not succeed.
struct Failure {
  std::string cause;
  CURLcode code = CURLE_OK;
  long status = 0;         ///< Of a refusal.
  bool explained = false;  ///< The refusal came with a hostfit server's words.
  Seconds retry_after{};

  [[nodiscard]] bool may_pass() const {
    constexpr std::array codes{CURLE_COULDNT_RESOLVE_PROXY,
                               CURLE_COULDNT_RESOLVE_HOST,
                               CURLE_COULDNT_CONNECT,
                               CURLE_OPERATION_TIMEDOUT,
                               CURLE_PARTIAL_FILE,
                               CURLE_GOT_NOTHING,
                               CURLE_SEND_ERROR,
                               CURLE_RECV_ERROR,
                               CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
    constexpr std::array statuses{408L, 429L, 500L, 502L, 503L, 504L};
    return std::ranges::count(codes, code) > 0 || std::ranges::count(statuses, status) > 0;
  }
};

/// One attempt at one request.
class Transfer {
 public:
  /// Takes a piece of a successful answer's body, and returns false to stop.
  using Sink = std::function<bool(std::string_view)>;

  Transfer(const HttpSettings& settings, const std::string& url) {
    if (!handle_) throw ServiceError("libcurl cannot start");
    const auto timeout = static_cast<long>(settings.timeout.count());
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "hostfit/" HOSTFIT_VERSION);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https:") ? "https" : "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, most_redirects);
    set(CURLOPT_CONNECTTIMEOUT, timeout);
    set(CURLOPT_LOW_SPEED_LIMIT, stalled_bytes_per_second);
    set(CURLOPT_LOW_SPEED_TIME, timeout);
    // Windows's TLS would refuse an authority that keeps no list of revoked certificates.
    set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
    // The portable client's libcurl cannot know, when it is built, where a system keeps them.
    const std::string trusted = settings.ca_file.empty() ? system_certificates() : settings.ca_file;
    if (!trusted.empty()) set(CURLOPT_CAINFO, trusted.c_str());
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle_.get(), option, value);
    if (code != CURLE_OK) throw ServiceError(fmt::format("libcurl: {}", curl_easy_strerror(code)));
  }

  std::optional<Failure> perform(Sink sink) {
    sink_ = std::move(sink);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    const CURLcode code = curl_easy_perform(handle_.get());
    if (status() >= 400 || (code == CURLE_OK && !succeeded())) return refusal();
    if (code == CURLE_OK) return std::nullopt;
    std::string cause = printable(error_[0] != '\0' ? error_.data() : curl_easy_strerror(code));
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
      cause += " (--ca-file names a project's own certificate authority)";
    }
    return Failure{.cause = cause, .code = code};
  }

 private:
  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    return static_cast<Transfer*>(self)->take({bytes, count}) ? count : 0;
  }

  bool take(std::string_view bytes) {
    if (succeeded()) return sink_(bytes);
    refusal_body_ += bytes;
    return refusal_body_.size() <= max_refusal_bytes;
  }

  [[nodiscard]] long status() const {
    long status = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  [[nodiscard]] bool succeeded() const { return status() / 100 == 2; }

  [[nodiscard]] Failure refusal() const {
    curl_off_t retry_after = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &retry_after);
    std::string cause = fmt::format("HTTP status {}", status());
    const std::string message = report::read_refusal(refusal_body_);
    if (!message.empty()) cause += ": " + printable(message);
    return {.cause = cause,
            .status = status(),
            .explained = !message.empty(),
            .retry_after = std::chrono::seconds(retry_after)};
  }

  std::array<char, CURL_ERROR_SIZE> error_{};
  std::string refusal_body_;
  Sink sink_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

/// The last attempt's failure, if none succeeded.
std::optional<Failure> with_retries(const HttpSettings& settings,
                                    const std::function<std::optional<Failure>()>& attempt) {
  Seconds back_off = first_pause;
  int timeouts = 0;
  for (int retries = 0;; ++retries) {
    std::optional<Failure> failure = attempt();
    if (!failure || !failure->may_pass()) return failure;
    if (failure->retry_after > longest_pause) {
      failure->cause += fmt::format("; try again in {:.0f} s", failure->retry_after.count());
      return failure;
    }
    if (failure->code == CURLE_OPERATION_TIMEDOUT) ++timeouts;
    if (retries == settings.retries || timeouts == most_timeouts) return failure;
    const Seconds pause = std::max(back_off, failure->retry_after);
    notice(fmt::format("{}; trying again in {} s", failure->cause, pause.count()));
    std::this_thread::sleep_for(pause);
    back_off = std::min(2 * back_off, longest_pause);
  }
}

[[noreturn]] void fail_to_write(const fs::path& file) {
  throw InputError({file.string(), 0, "cannot write: " + std::generic_category().message(errno)});
}

std::optional<Failure> append_once(const HttpSettings& settings, const std::string& url,
                                   const fs::path& file, std::uint64_t size,
                                   const std::function<void(std::uint64_t)>& progress) {
  std::ofstream out(file, std::ios::binary | std::ios::app);
  if (!out) fail_to_write(file);
  std::uint64_t have = fs::file_size(file);
  if (have >= size) return std::nullopt;
  Transfer transfer(settings, url);
  transfer.set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(have));
  std::optional<Failure> failure = transfer.perform([&](std::string_view bytes) {
    have += bytes.size();
    if (have > size) return false;
    progress(have);
    return (out << bytes).good();
  });
  if (!out.flush()) fail_to_write(file);
  if (have <= size) return failure;
  fs::resize_file(file, 0);
  return Failure{.cause = fmt::format("it is longer than the {} bytes announced", size)};
}

}  // namespace

std::string post_json(const HttpSettings& settings, const std::string& url,
                      const std::string& body) {
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  std::string reply;
  const std::optional<Failure> failure = with_retries(settings, [&] {
    reply.clear();
    Transfer transfer(settings, url);
    transfer.set(CURLOPT_HTTPHEADER, headers.get());
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    transfer.set(CURLOPT_POSTFIELDS, body.c_str());
    transfer.set(CURLOPT_POSTREDIR, long{CURL_REDIR_POST_ALL});
    transfer.set(CURLOPT_TIMEOUT,
                 static_cast<long>(timeouts_per_report * settings.timeout.count()));
    return transfer.perform([&](std::string_view bytes) {
      return reply.append(bytes).size() <= report::max_reply_bytes;
    });
  });
  if (!failure) return reply;

  std::string cause = failure->cause;
  if (reply.size() > report::max_reply_bytes) {
    cause = "the answer is larger than the limit of " + to_string(Bytes{report::max_reply_bytes});
  }
  if (failure->status == 404 || failure->status == 405) cause += " (is this a hostfit server?)";
  const std::string message = fmt::format("cannot report to {}: {}", url, cause);
  // A bare 400 comes from a proxy, or from a server that is not ours.
  if ((failure->status == 400 && failure->explained) || failure->status == 413)
    throw InputError(message);
  throw ServiceError(message);
}

void fetch_rest(const HttpSettings& settings, const std::string& url, const fs::path& file,
                std::uint64_t size, const std::function<void(std::uint64_t)>& progress) {
  const std::optional<Failure> failure = with_retries(settings, [&] {
    std::optional<Failure> first = append_once(settings, url, file, size, progress);
    const bool cannot_resume = first && (first->code == CURLE_RANGE_ERROR || first->status == 416);
    if (!cannot_resume) return first;
    fs::resize_file(file, 0);
    return append_once(settings, url, file, size, progress);
  });
  if (failure) {
    throw ServiceError(fmt::format("cannot fetch {}: {}", printable(url), failure->cause));
  }
}

}  // namespace hostfit::client
