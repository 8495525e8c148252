#include "http/upstream.hpp"

#include <curl/curl.h>
#include <fmt/core.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <random>
#include <span>
#include <stop_token>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "http/limits.hpp"
#include "support/text.hpp"

namespace hostfit::server::http {
namespace {

constexpr long connect_seconds = 15;
// Each request that waits holds these two. libcurl takes no smaller one for uploads.
constexpr long upload_buffer_bytes = 16L << 10;
constexpr long download_buffer_bytes = 4L << 10;

/// These describe one connection, and so end at a proxy.
constexpr auto hop_headers = std::to_array<std::string_view>(
    {"Connection", "Content-Length", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
     "Proxy-Connection", "TE", "Trailer", "Transfer-Encoding", "Upgrade"});
constexpr auto replaced_request_headers =
    std::to_array<std::string_view>({"Accept-Encoding", "Expect", "Host", "X-Forwarded-For"});
constexpr auto replaced_response_headers = std::to_array<std::string_view>(
    {"Content-Encoding", "Content-Type", "Date", "X-Content-Type-Options"});

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::any_of(names,
                             [&](std::string_view one) { return equals_any_case(one, name); });
}

}  // namespace

/// One request on its way, and the response as far as it has come.
class Transfer {
 public:
  Transfer(Request request, Upstream::Done done)
      : request_(std::move(request)), done_(std::move(done)) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    if (multi_ != nullptr) curl_multi_remove_handle(multi_, curl_);
    curl_easy_cleanup(curl_);
    curl_slist_free_all(headers_);
  }

  /// Null when memory has run out.
  CURL* start(const UpstreamSettings& settings, CURLM* multi, CURLSH* sessions) {
    curl_ = curl_easy_init();
    if (curl_ == nullptr) return nullptr;
    most_reply_bytes_ = settings.reply_bytes;
    curl_easy_setopt(curl_, CURLOPT_URL, settings.url.c_str());
    curl_easy_setopt(curl_, CURLOPT_PROXY, "");
    curl_easy_setopt(curl_, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl_, CURLOPT_ERRORBUFFER, error_.data());
    curl_easy_setopt(curl_, CURLOPT_TIMEOUT, static_cast<long>(settings.timeout.count()));
    curl_easy_setopt(curl_, CURLOPT_CONNECTTIMEOUT, connect_seconds);
    // libcurl sends a request again when a reused connection or an HTTP/2 stream dies unanswered.
    curl_easy_setopt(curl_, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(curl_, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(curl_, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(curl_, CURLOPT_SHARE, sessions);
    // With a folder of certificates, libcurl would read them anew for each connection.
    curl_easy_setopt(curl_, CURLOPT_CAPATH, nullptr);
    if (!settings.ca_file.empty())
      curl_easy_setopt(curl_, CURLOPT_CAINFO, settings.ca_file.c_str());
    // A reply that is compressed all the same is still unpacked.
    curl_easy_setopt(curl_, CURLOPT_ACCEPT_ENCODING, "identity");
    curl_easy_setopt(curl_, CURLOPT_BUFFERSIZE, download_buffer_bytes);
    curl_easy_setopt(curl_, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl_, CURLOPT_WRITEDATA, this);
    set_headers();
    if (request_.method == "POST") set_body();
    if (curl_multi_add_handle(multi, curl_) != CURLM_OK) return nullptr;
    multi_ = multi;
    return curl_;
  }

  void finish(CURLcode code) {
    if (code == CURLE_OK) {
      done_({.response = response()});
    } else if (code == CURLE_WRITE_ERROR && is_too_large_) {
      done_({.failure = "the reply is larger than the limit of " +
                        to_string(Bytes{static_cast<double>(most_reply_bytes_)})});
    } else {
      done_({.failure = error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)});
    }
  }

 private:
  void set_headers() {
    const auto add = [this](const std::string& line) {
      if (curl_slist* longer = curl_slist_append(headers_, line.c_str())) headers_ = longer;
    };
    // A name without a value stops libcurl from adding its own.
    add("Expect:");
    if (request_.header("Content-Type").empty()) add("Content-Type:");
    add("Connection: close");
    add("X-Forwarded-For: " + request_.address);
    for (const auto& [name, value] : std::exchange(request_.headers, {})) {
      if (is_among(name, hop_headers) || is_among(name, replaced_request_headers)) continue;
      add(fmt::format("{}: {}", name, value));
    }
    curl_easy_setopt(curl_, CURLOPT_HTTPHEADER, headers_);
  }

  void set_body() {
    curl_easy_setopt(curl_, CURLOPT_POST, 1L);
    curl_easy_setopt(curl_, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request_.body.size()));
    curl_easy_setopt(curl_, CURLOPT_UPLOAD_BUFFERSIZE, upload_buffer_bytes);
    curl_easy_setopt(curl_, CURLOPT_READFUNCTION, give_body);
    curl_easy_setopt(curl_, CURLOPT_READDATA, this);
  }

  static std::size_t give_body(char* room, std::size_t /*size*/, std::size_t count, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    std::string& body = transfer.request_.body;
    if (body.empty()) return 0;
    const std::size_t given = body.copy(room, count, transfer.sent_bytes_);
    transfer.sent_bytes_ += given;
    if (transfer.sent_bytes_ == body.size()) std::string().swap(body);
    return given;
  }

  static std::size_t receive(char* bytes, std::size_t /*size*/, std::size_t count, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    transfer.is_too_large_ = transfer.reply_.size() + count > transfer.most_reply_bytes_;
    if (transfer.is_too_large_) return 0;
    transfer.reply_.append(bytes, count);
    return count;
  }

  Response response() {
    long status = 0;
    curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
    Response response{.status = static_cast<int>(status), .body = std::move(reply_)};
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(curl_, CURLH_HEADER, -1, header)) != nullptr;) {
      if (equals_any_case(header->name, "Content-Type")) response.content_type = header->value;
      if (!is_among(header->name, hop_headers) &&
          !is_among(header->name, replaced_response_headers)) {
        response.headers.emplace_back(header->name, header->value);
      }
    }
    return response;
  }

  Request request_;
  Upstream::Done done_;
  CURL* curl_ = nullptr;
  CURLM* multi_ = nullptr;
  curl_slist* headers_ = nullptr;
  std::size_t sent_bytes_ = 0;
  std::string reply_;
  std::size_t most_reply_bytes_ = 0;
  bool is_too_large_ = false;
  std::array<char, CURL_ERROR_SIZE> error_{};
};

/// Drives libcurl by epoll, so that an event costs the same however many requests wait.
class Upstream::Carrier {
 public:
  explicit Carrier(UpstreamSettings settings) : settings_(std::move(settings)) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = bell_.get()}};
    if (!multi_ || !sessions_ ||
        epoll_ctl(events_.get(), EPOLL_CTL_ADD, bell_.get(), &event) != 0) {
      throw ServiceError("cannot start the HTTP client");
    }
    curl_share_setopt(sessions_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void add(std::unique_ptr<Transfer> transfer) {
    {
      const std::scoped_lock lock(mutex_);
      arrivals_.push_back(std::move(transfer));
    }
    eventfd_write(bell_.get(), 1);
  }

 private:
  static int watch_socket(CURL* /*curl*/, curl_socket_t socket, int wanted, void* self,
                          void* /*context*/) {
    const int events = static_cast<Carrier*>(self)->events_.get();
    epoll_event event{.data = {.fd = socket}};
    if (wanted == CURL_POLL_IN || wanted == CURL_POLL_INOUT) event.events |= EPOLLIN;
    if (wanted == CURL_POLL_OUT || wanted == CURL_POLL_INOUT) event.events |= EPOLLOUT;
    if (wanted == CURL_POLL_REMOVE) {
      epoll_ctl(events, EPOLL_CTL_DEL, socket, nullptr);
    } else if (epoll_ctl(events, EPOLL_CTL_MOD, socket, &event) != 0) {
      epoll_ctl(events, EPOLL_CTL_ADD, socket, &event);
    }
    return 0;
  }

  static int set_timer(CURLM* /*multi*/, long milliseconds, void* self) {
    std::optional<Clock::time_point>& due = static_cast<Carrier*>(self)->due_;
    due.reset();
    if (milliseconds >= 0) due = Clock::now() + std::chrono::milliseconds(milliseconds);
    return 0;
  }

  [[nodiscard]] int milliseconds_to_wait() const {
    if (!due_) return -1;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*due_ - Clock::now());
    return static_cast<int>(std::max<std::int64_t>(left.count(), 0));
  }

  void run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { eventfd_write(bell_.get(), 1); });
    constexpr int most_events = 64;
    std::array<epoll_event, most_events> ready{};
    while (!stop.stop_requested()) {
      const int count =
          epoll_wait(events_.get(), ready.data(), most_events, milliseconds_to_wait());
      for (const epoll_event& event : std::span(ready).first(std::max(count, 0))) attend(event);
      if (milliseconds_to_wait() == 0) {
        act(CURL_SOCKET_TIMEOUT, 0);
        // libcurl does not set a timer again that went off a moment early by its own clock.
        long left = -1;
        curl_multi_timeout(multi_.get(), &left);
        set_timer(multi_.get(), left, this);
      }
      finish_ended();
    }
  }

  void act(curl_socket_t socket, int conditions) {
    int running = 0;
    curl_multi_socket_action(multi_.get(), socket, conditions, &running);
  }

  void attend(const epoll_event& event) {
    if (event.data.fd == bell_.get()) {
      start_arrivals();
      return;
    }
    const auto if_any = [&](std::uint32_t events, int condition) {
      return (event.events & events) != 0 ? condition : 0;
    };
    act(event.data.fd, if_any(EPOLLIN | EPOLLHUP | EPOLLERR, CURL_CSELECT_IN) |
                           if_any(EPOLLOUT, CURL_CSELECT_OUT));
  }

  void start_arrivals() {
    eventfd_t rings = 0;
    eventfd_read(bell_.get(), &rings);
    std::vector<std::unique_ptr<Transfer>> arrivals;
    {
      const std::scoped_lock lock(mutex_);
      arrivals.swap(arrivals_);
    }
    for (std::unique_ptr<Transfer>& transfer : arrivals) {
      CURL* const curl = transfer->start(settings_, multi_.get(), sessions_.get());
      if (curl == nullptr) {
        transfer->finish(CURLE_OUT_OF_MEMORY);
      } else {
        transfers_.emplace(curl, std::move(transfer));
      }
    }
  }

  void finish_ended() {
    int more = 0;
    while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &more)) {
      const auto ended = transfers_.extract(message->easy_handle);
      ended.mapped()->finish(message->data.result);
    }
  }

  const UpstreamSettings settings_;
  Descriptor events_{epoll_create1(EPOLL_CLOEXEC)};
  Descriptor bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::optional<Clock::time_point> due_;
  /// TLS sessions, which spare each later connection most of its handshake.
  std::unique_ptr<CURLSH, CURLSHcode (*)(CURLSH*)> sessions_{curl_share_init(), curl_share_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unordered_map<CURL*, std::unique_ptr<Transfer>> transfers_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Transfer>> arrivals_;  ///< Guarded by `mutex_`.
  std::jthread thread_;  ///< Last, so that it ends before the rest does.
};

std::optional<std::string> shown_url(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl_url(), curl_url_cleanup);
  if (curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  for (const CURLUPart secret : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    curl_url_set(parts.get(), secret, nullptr, 0);
  }
  char* text = nullptr;
  if (curl_url_get(parts.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) return std::nullopt;
  std::string shown = text;
  curl_free(text);
  if (!shown.starts_with("http://") && !shown.starts_with("https://")) return std::nullopt;
  return shown;
}

Upstream::Upstream(UpstreamSettings settings)
    : via_(fmt::format("1.1 hostfit-{:08x}", std::random_device()())) {
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw ServiceError("cannot start libcurl");
  carrier_ = std::make_unique<Carrier>(std::move(settings));
}

Upstream::~Upstream() = default;

void Upstream::send(Request request, Done done) {
  request.headers.emplace_back("Via", via_);
  carrier_->add(std::make_unique<Transfer>(std::move(request), std::move(done)));
}

bool Upstream::has_sent(const Request& request) const {
  return std::ranges::any_of(request.headers, [this](const auto& header) {
    return equals_any_case(header.first, "Via") && contains(header.second, via_);
  });
}

}  // namespace hostfit::server::http
