#include "http/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <microhttpd.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "hostfit/common/errors.hpp"
#include "http/connections.hpp"
#include "http/spare_descriptor.hpp"
#include "http/workers.hpp"

namespace hostfit::server::http {
namespace {

using namespace std::chrono_literals;
using Phase = Connection::Phase;
using Links = std::span<MHD_Connection* const>;

constexpr int page_threads = 4;
constexpr int status_threads = 2;
constexpr std::chrono::milliseconds tick_while_draining = 2ms;
/// A caller that connected just before the stop is given this long to begin its request.
constexpr std::chrono::milliseconds time_to_begin = 500ms;
/// For a reader that stops altogether; `Connections` keeps the other deadlines.
constexpr unsigned stalled_reader_seconds = 60;

Refusal busy() { return {"busy", 503, "the server is busy", 60s}; }
Refusal stopped() { return {"stopping", 503, "the server is being restarted", 60s}; }
Refusal out_of_descriptors() {
  return {"descriptors", 503, "the server has too many files open", 10s};
}

/// `sendfile`, unlike `send`, has no flag that spares the process this signal.
void block_sigpipe_on_this_thread() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Fields fields_of(MHD_Connection* link, MHD_ValueKind kind) {
  const auto add = [](void* fields, MHD_ValueKind, const char* name, const char* value) {
    static_cast<Fields*>(fields)->emplace_back(name, value != nullptr ? value : "");
    return MHD_YES;
  };
  Fields fields;
  MHD_get_connection_values(link, kind, add, &fields);
  return fields;
}

/// Null when a file finds no free descriptor, or memory has run out.
MHD_Response* translate(Response& response) {
  MHD_Response* translated = nullptr;
  if (const std::optional<FilePart>& file = response.file) {
    Descriptor own(fcntl(file->descriptor->get(), F_DUPFD_CLOEXEC, 0));
    if (!own) return nullptr;
    translated = MHD_create_response_from_fd_at_offset64(file->length, own.get(), file->offset);
    if (translated != nullptr) own.release();
  } else {
    translated = MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                                 MHD_RESPMEM_MUST_COPY);
  }
  if (translated == nullptr) return nullptr;
  MHD_add_response_header(translated, "X-Content-Type-Options", "nosniff");
  if (!response.content_type.empty()) {
    MHD_add_response_header(translated, "Content-Type", response.content_type.c_str());
  }
  for (const auto& [name, value] : response.headers) {
    MHD_add_response_header(translated, name.c_str(), value.c_str());
  }
  return translated;
}

/// libmicrohttpd cannot answer while a body is arriving, which is when limits are broken.
void send_last_words(int socket, const Response& response) {
  std::string text = fmt::format(
      "HTTP/1.1 {} {}\r\nConnection: close\r\nContent-Type: {}\r\nContent-Length: {}\r\n",
      response.status, MHD_get_reason_phrase_for(response.status), response.content_type,
      response.body.size());
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  text += "\r\n" + response.body;
  send(socket, text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

Connection& connection_of(MHD_Connection* link) {
  return *static_cast<Connection*>(
      MHD_get_connection_info(link, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
}

}  // namespace

/// How other threads reach the loop. Whoever still owes a response keeps it alive.
class Mailbox {
 public:
  using Letters = std::vector<std::pair<MHD_Connection*, Response>>;

  [[nodiscard]] int bell() const { return bell_.get(); }
  void ring() const { eventfd_write(bell_.get(), 1); }

  void post(MHD_Connection* link, Response response) {
    {
      const std::scoped_lock lock(mutex_);
      letters_.emplace_back(link, std::move(response));
    }
    ring();
  }

  Letters take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(letters_, {});
  }

 private:
  Descriptor bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex_;
  Letters letters_;
};

/// One thread moves all bytes and keeps all limits. It hands each whole request to a worker, and
/// suspends the connection until the answer is ready.
class Server::Loop {
 public:
  Loop(Listener listener, const Limits& limits, Handler& handler)
      : listener_(std::move(listener)),
        handler_(handler),
        tick_(limits.deadline_check_interval),
        wait_for_thread_(limits.wait_for_thread),
        shutdown_grace_(limits.shutdown_grace),
        connections_(limits, std::bind_front(&Loop::refuse, this)) {
    // Turbo reads before it polls, and leaves out a shutdown before each close.
    // Files go by `sendfile` only when the library is told that SIGPIPE does no harm.
    daemon_ = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME, 0,
                               on_accept, this, on_request, this, MHD_OPTION_LISTEN_SOCKET,
                               listener_.socket.get(),                                       //
                               MHD_OPTION_CONNECTION_LIMIT, unsigned{INT_MAX},               //
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, limits.connection_bytes,  //
                               MHD_OPTION_CONNECTION_TIMEOUT, stalled_reader_seconds,        //
                               MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,            //
                               MHD_OPTION_NOTIFY_COMPLETED, on_completed, this,              //
                               MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,                         //
                               MHD_OPTION_END);
    if (daemon_ == nullptr) throw ServiceError("cannot start the HTTP server");
    // In the order of `Lane`.
    const auto work = [this](Links links) { answer(links); };
    lanes_.push_back(std::make_unique<Workers>(limits.host_threads, limits.host_batch, work));
    lanes_.push_back(std::make_unique<Workers>(page_threads, 1, work));
    lanes_.push_back(std::make_unique<Workers>(status_threads, 1, work));
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

 private:
  void run(const std::stop_token& stop) {
    block_sigpipe_on_this_thread();
    const std::stop_callback on_stop(stop, [this] { wake(); });
    while (!stop.stop_requested()) step();

    accept_backlog();
    MHD_quiesce_daemon(daemon_);
    listener_.socket = Descriptor();
    const Clock::time_point start = Clock::now();
    const auto is_awaited = [&] {
      return connections_.any_in_progress() ||
             (connections_.any_fresh() && Clock::now() < start + time_to_begin);
    };
    while (is_awaited() && Clock::now() < start + shutdown_grace_) step();
    out_of_time_ = true;
    // Those that wait are answered first, since a worker may take long to end.
    refuse_waiting(Clock::time_point::max());
    for (MHD_Connection* link : std::exchange(detached_, {})) {
      resume(link, handler_.refuse(connection_of(link).request, stopped()));
    }
    MHD_run(daemon_);
    lanes_.clear();
    MHD_run(daemon_);
    MHD_stop_daemon(daemon_);
  }

  /// Closing the listening socket would reset the callers that the system has already let in.
  void accept_backlog() {
    const Clock::time_point deadline = Clock::now() + time_to_begin;
    pollfd callers{.fd = listener_.socket.get(), .events = POLLIN};
    while (poll(&callers, 1, 0) == 1 && Clock::now() < deadline) MHD_run(daemon_);
  }

  /// Waits for a socket or for `wake`. Run on our own thread, libmicrohttpd would not wake up for
  /// a connection that a worker resumes.
  void wait_for_event(std::chrono::milliseconds longest) {
    auto milliseconds = static_cast<MHD_UNSIGNED_LONG_LONG>(longest.count());
    if (MHD_UNSIGNED_LONG_LONG due = 0; MHD_get_timeout(daemon_, &due) == MHD_YES) {
      milliseconds = std::min(milliseconds, due);
    }
    if (milliseconds == 0) return;
    const int sockets = MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    std::array<pollfd, 2> sources{{{mailbox_->bell(), POLLIN}, {sockets, POLLIN}}};
    poll(sources.data(), sources.size(), static_cast<int>(milliseconds));
    if (eventfd_t count = 0; sources[0].revents != 0) eventfd_read(mailbox_->bell(), &count);
  }

  void wake() const { mailbox_->ring(); }

  static void resume(MHD_Connection* link, Response response) {
    connection_of(link).response = std::move(response);
    MHD_resume_connection(link);
  }

  void step() {
    wait_for_event(connections_.drain_refused() ? tick_while_draining : tick_);
    for (auto& [link, response] : mailbox_->take()) {
      if (detached_.erase(link) > 0) resume(link, std::move(response));
    }
    MHD_run(daemon_);
    if (Clock::now() < next_sweep_) return;
    next_sweep_ = Clock::now() + tick_;
    connections_.enforce_deadlines();
    refuse_waiting(Clock::now() - wait_for_thread_);
    if (listener_.socket) attend_stranded_callers();
  }

  void refuse_waiting(Clock::time_point since) {
    for (const std::unique_ptr<Workers>& lane : lanes_) {
      for (MHD_Connection* link : lane->withdraw(since)) {
        resume(link, handler_.refuse(connection_of(link).request, busy()));
        wake();
      }
    }
  }

  void attend_stranded_callers() {
    const auto admit = [this](Descriptor socket, const sockaddr& peer, socklen_t size) {
      MHD_add_connection(daemon_, socket.release(), &peer, size);
      wake();
    };
    const auto turn_away = [this](const Descriptor& socket, const sockaddr& peer) {
      discard_input(socket);
      const Request unread{.address = to_string(Address::of(peer))};
      send_last_words(socket.get(), handler_.refuse(unread, out_of_descriptors()));
    };
    spare_.attend(listener_.socket, {admit, turn_away});
  }

  static MHD_Result on_accept(void* loop, const sockaddr* peer, socklen_t /*size*/) {
    const bool room = static_cast<Loop*>(loop)->connections_.has_room_for(Address::of(*peer));
    return room ? MHD_YES : MHD_NO;
  }

  static void on_connection(void* loop, MHD_Connection* link, void** context,
                            MHD_ConnectionNotificationCode event) {
    Connections& connections = static_cast<Loop*>(loop)->connections_;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
      connections.close(*static_cast<Connection*>(*context));
      return;
    }
    const int socket = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const sockaddr* peer =
        MHD_get_connection_info(link, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    *context = &connections.open(socket, Address::of(*peer));
  }

  static void on_completed(void* loop, MHD_Connection* link, void** /*context*/,
                           MHD_RequestTerminationCode /*cause*/) {
    static_cast<Loop*>(loop)->connections_.finish(connection_of(link));
  }

  /// Called for the head, for each piece of the body, at its end, and when a worker is done.
  static MHD_Result on_request(void* self, MHD_Connection* link, const char* path,
                               const char* method, const char* /*version*/, const char* piece,
                               std::size_t* piece_size, void** /*context*/) {
    Loop& loop = *static_cast<Loop*>(self);
    Connection& connection = connection_of(link);
    switch (connection.phase) {
      case Phase::fresh:
      case Phase::idle:
        connection.request = {.method = std::string_view(method) == "HEAD" ? "GET" : method,
                              .path = path,
                              .query = fields_of(link, MHD_GET_ARGUMENT_KIND),
                              .headers = fields_of(link, MHD_HEADER_KIND)};
        return loop.go_on_unless(connection,
                                 loop.connections_.receive_head(connection, loop.listener_.origin));
      case Phase::receiving:
        if (*piece_size == 0) return loop.dispatch(link, connection);
        return loop.go_on_unless(
            connection,
            loop.connections_.receive_body(connection, {piece, std::exchange(*piece_size, 0)}));
      case Phase::working:
        return loop.respond(link, connection);
      default:
        return MHD_NO;
    }
  }

  MHD_Result go_on_unless(Connection& connection, const std::optional<Refusal>& refusal) {
    if (refusal) refuse(connection, *refusal);
    return refusal ? MHD_NO : MHD_YES;
  }

  void refuse(Connection& connection, const Refusal& refusal) {
    send_last_words(connection.socket, handler_.refuse(connection.request, refusal));
    connection.refused = true;
    connection.phase = Phase::ended;
  }

  MHD_Result dispatch(MHD_Connection* link, Connection& connection) {
    if (out_of_time_) return MHD_NO;
    const Lane lane = handler_.lane_of(connection.request);
    if (lane == Lane::immediate) {
      const Exchange exchange{connection.request, connection.response};
      handler_.answer({&exchange, 1});
      return respond(link, connection);
    }
    connection.phase = Phase::working;
    MHD_suspend_connection(link);
    if (lane == Lane::detached) {
      detach(link, connection.request);
    } else {
      lanes_[static_cast<std::size_t>(lane)]->add(link);
    }
    return MHD_YES;
  }

  /// The body goes with the request, yet counts against the pool until the response is ready.
  void detach(MHD_Connection* link, Request& request) {
    detached_.insert(link);
    // What a refusal needs stays behind.
    Request remnant{.path = request.path, .address = request.address};
    handler_.answer_later(std::exchange(request, std::move(remnant)),
                          std::bind_front(&Mailbox::post, mailbox_, link));
  }

  /// On a worker's thread.
  void answer(Links links) {
    std::vector<Exchange> exchanges;
    exchanges.reserve(links.size());
    for (MHD_Connection* link : links) {
      Connection& connection = connection_of(link);
      exchanges.push_back({connection.request, connection.response});
    }
    handler_.answer(exchanges);
    for (MHD_Connection* link : links) MHD_resume_connection(link);
    wake();
  }

  MHD_Result respond(MHD_Connection* link, Connection& connection) {
    Response response = std::exchange(connection.response, {});
    // Else a proxy would keep sending requests to a server that is about to end.
    if (!listener_.socket) response.headers.emplace_back("Connection", "close");
    MHD_Response* const translated = translate(response);
    if (translated == nullptr) return go_on_unless(connection, out_of_descriptors());
    connections_.start_sending(connection,
                               response.file ? response.file->length : response.body.size());
    const MHD_Result queued = MHD_queue_response(link, response.status, translated);
    MHD_destroy_response(translated);
    return queued;
  }

  Listener listener_;
  Handler& handler_;
  std::chrono::milliseconds tick_;
  std::chrono::milliseconds wait_for_thread_;
  std::chrono::milliseconds shutdown_grace_;
  Connections connections_;
  SpareDescriptor spare_;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::unordered_set<MHD_Connection*> detached_;  ///< Those that are owed a response.
  MHD_Daemon* daemon_ = nullptr;
  Clock::time_point next_sweep_;
  bool out_of_time_ = false;
  std::vector<std::unique_ptr<Workers>> lanes_;
  std::jthread thread_;  ///< Last, so that it ends before the rest does.
};

Server::Server(Listener listener, const Limits& limits, Handler& handler)
    : loop_(std::make_unique<Loop>(std::move(listener), limits, handler)) {}

Server::~Server() = default;

}  // namespace hostfit::server::http
