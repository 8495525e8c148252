#include "routes/gateway/gateway.hpp"

#include <fmt/core.h>

#include <exception>
#include <random>
#include <utility>

#include "decide/builds.hpp"
#include "http/compression.hpp"
#include "routes/account_key.hpp"
#include "routes/log.hpp"
#include "routes/rest.hpp"
#include "support/text.hpp"

namespace hostfit::server::gateway {
namespace {

/// With two, one very large request holds up no other.
constexpr int worker_threads = 2;
/// Reading a request of this size costs little more than waking another thread to do it.
constexpr std::size_t most_bytes_without_worker = std::size_t{32} << 10U;
constexpr std::chrono::milliseconds timekeeper_tick{250};
/// A smaller reply fits in a few packets as it is.
constexpr std::size_t least_bytes_to_compress = std::size_t{8} << 10U;

/// Drawn at random, so that the clients of an outage do not all return together.
std::chrono::seconds back_off_delay() {
  constexpr int shortest = 60;
  thread_local std::minstd_rand dice(std::random_device{}());
  return std::chrono::seconds(std::uniform_int_distribution(shortest, 2 * shortest)(dice));
}

/// Empty when the response is for the client.
std::string failure_in(const http::Upstream::Result& result) {
  if (!result.response) return result.failure;
  const int status = result.response->status;
  // A client that followed it would get round the gateway.
  if (status / 100 == 3) {
    return fmt::format("it redirects (status {}); give --upstream the URL that it leads to",
                       status);
  }
  // These come from a web server that has lost its scheduler.
  return status >= 502 && status <= 504 ? fmt::format("it answers with status {}", status) : "";
}

/// A request's body as text. One that cannot be unpacked is taken as it is, as BOINC would take it.
class PlainBody {
 public:
  PlainBody(http::Request& request, std::size_t most_bytes) : request_(request) {
    if (!request.header("Content-Encoding").empty()) {
      unpacked_ = http::inflated(request.body, most_bytes);
    }
  }

  /// Keeps a web server from unpacking what we could not, and so could not clear of marks.
  void forbid_other_readings() {
    if (unpacked_) return;
    std::erase_if(request_.headers, [](const auto& header) {
      return equals_any_case(header.first, "Content-Encoding");
    });
  }

  [[nodiscard]] std::string_view text() const { return unpacked_ ? *unpacked_ : request_.body; }

  /// What came compressed goes on compressed, and so stays small while it waits.
  void replace(std::string text) {
    request_.body = unpacked_ ? http::gzipped(text) : std::move(text);
    for (auto& [name, value] : request_.headers) {
      if (unpacked_ && equals_any_case(name, "Content-Encoding")) value = "gzip";
    }
  }

 private:
  http::Request& request_;
  std::optional<std::string> unpacked_;
};

}  // namespace

struct Gateway::Journey {
  Journey(http::Request whole, Surroundings surroundings, GatewayMode mode, Done when_done)
      : passage(std::make_shared<Passage>(std::move(surroundings), mode, whole.address)),
        accepts_gzip(http::accepts_gzip(whole)),
        is_large(whole.body.size() > most_bytes_without_worker ||
                 !whole.header("Content-Encoding").empty()),
        request(std::move(whole)),
        done(std::move(when_done)) {}

  /// False when `step` failed, which costs the journey nothing but that step.
  bool attempt(const auto& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      note(error.what());
      return false;
    }
  }

  /// The log gets the first problem.
  void note(std::string_view complaint) {
    std::string& problem = passed.summary.problem;
    if (problem.empty()) problem = passage->without_key(before_any_quote(complaint));
  }

  /// The store's threads may read it after the journey has ended.
  std::shared_ptr<Passage> passage;
  bool accepts_gzip;
  bool is_large;  ///< Or it may be, once it is unpacked.
  http::Request request;
  Done done;
  Passed passed;
};

Gateway::Gateway(GatewaySettings settings, const LiveProject& project, Store& store,
                 StoredLate stored_late)
    : settings_(std::move(settings)),
      project_(project),
      stored_late_(std::move(stored_late)),
      workers_(worker_threads),
      writer_(store, StoreDesk::Duty::writing),
      upstream_(settings_.upstream),
      reader_(store, StoreDesk::Duty::reading),
      timekeeper_([this](const std::stop_token& stop) { keep_time(stop); }) {}

Gateway::~Gateway() { workers_.stop(); }

void Gateway::pass(http::Request request, Surroundings surroundings, Done done) {
  tally_.count_arrival();
  const auto journey = std::make_shared<Journey>(std::move(request), std::move(surroundings),
                                                 settings_.mode, std::move(done));
  go_on(*journey, [this, journey] { read(journey); });
}

void Gateway::go_on(const Journey& journey, std::function<void()> step) {
  journey.is_large ? workers_.add(std::move(step)) : step();
}

void Gateway::read(const Travelling& journey) {
  if (upstream_.has_sent(journey->request)) {
    back_off(journey, "--upstream leads back to this gateway; it must lead to BOINC's scheduler");
    return;
  }
  const bool is_read = journey->attempt([&] {
    const PlainBody body(journey->request, settings_.body_bytes);
    journey->note(journey->passage->read_request(body.text()));
  });
  if (!is_read) tally_.count_unread();
  journey->passage->needs_recollection() ? recall(journey) : forward(journey, std::nullopt, true);
}

void Gateway::recall(const Travelling& journey) {
  const auto found = std::make_shared<std::optional<Recollection>>();
  reader_.add(
      {[passage = journey->passage, found](Store& store) { *found = passage->recall(store); },
       [this, journey, found](bool has_worked) {
         go_on(*journey, [this, journey, found, has_worked] {
           forward(journey, has_worked ? std::move(*found) : std::nullopt, has_worked);
         });
       }});
}

void Gateway::forward(const Travelling& journey, std::optional<Recollection> past,
                      bool store_answered) {
  const bool store_works = store_answered && writer_.works();
  journey->attempt([&] { journey->passage->choose_marks(std::move(past), store_works); });
  journey->attempt([&] {
    PlainBody body(journey->request, settings_.body_bytes);
    if (steers()) body.forbid_other_readings();
    std::optional<std::string> edited =
        journey->passage->edited_request(body.text(), scheduler_version_);
    if (edited) body.replace(std::move(*edited));
  });
  upstream_.send(std::move(journey->request), std::bind_front(&Gateway::receive, this, journey));
}

void Gateway::receive(const Travelling& journey, http::Upstream::Result result) {
  if (std::string failure = failure_in(result); !failure.empty()) {
    back_off(journey, std::move(failure));
    return;
  }
  http::Response& response = journey->passed.response = std::move(*result.response);
  if (response.status != 200) {
    const std::string failure = fmt::format("it answers with status {}", response.status);
    journey->passed.summary.problem = "upstream: " + failure;
    tally_.count_upstream(failure);
    deliver(journey);
    return;
  }
  tally_.count_upstream({});
  if (!journey->attempt([&] { journey->passage->read_reply(response.body); }))
    tally_.count_unread();
  if (const int version = journey->passage->reply().scheduler_version) scheduler_version_ = version;
  journey->passage->is_accepted() ? record(journey) : deliver(journey);
}

void Gateway::record(const Travelling& journey) {
  const std::shared_ptr<Passage>& passage = journey->passage;
  const auto judge_alone = [this, journey] {
    Findings findings;
    journey->attempt([&] { findings = journey->passage->judge_without_store(); });
    amend(journey, std::move(findings));
  };
  if (!passage->can_be_stored()) {
    workers_.add(judge_alone);
    return;
  }
  const auto found = std::make_shared<Findings>();
  writer_.add({[passage, found](Store& store) { *found = passage->record(store); },
               [this, journey, found, judge_alone](bool has_worked) {
                 if (has_worked) {
                   amend(journey, std::move(*found));
                   return;
                 }
                 journey->passage->note_answered();
                 journey->passed.summary.problem = "the reply went on before the host was stored";
                 workers_.add(judge_alone);
               },
               passage->bytes_held(),
               [this, found] {
                 stored_late_({.host_id = found->host_id, .recorded = std::move(found->recorded)});
               }});
}

void Gateway::amend(const Travelling& journey, Findings findings) {
  Summary& summary = journey->passed.summary;
  const UpstreamReply& reply = journey->passage->reply();
  journey->attempt([&] { add_to_reply(journey->passed.response.body, reply, findings.additions); });
  summary.host_id = findings.host_id;
  summary.boinc_host_id = journey->passage->boinc_host_id();
  summary.jobs_sent = reply.jobs.size();
  summary.recorded = std::move(findings.recorded);
  summary.surveys = std::move(findings.surveys);
  tally_.count_jobs(reply.jobs.size(), findings.disagreeing_jobs);
  log_findings(findings, summary.boinc_host_id);
  deliver(journey);
}

void Gateway::log_findings(const Findings& findings, BoincHostId host) const {
  const auto about = [&](LogLevel level, std::string_view name, const VersionKey& version) {
    LogEvent event(level, name);
    event.with("boinc_host", host).with("app", version.app).with("version", label_of(version));
    return event;
  };
  for (const auto& [version, jobs] : findings.disagreeing_jobs) {
    LogEvent event = steers() ? about(LogLevel::warning, "unmarked_jobs", version)
                              : about(LogLevel::info, "would_withhold", version);
    event.with("jobs", static_cast<std::int64_t>(jobs)).write();
  }
  for (const VersionKey& version : findings.overlong_command_lines) {
    about(LogLevel::warning, "cmdline_too_long", version)
        .with("message", "the class's <cmdline> was left out, since a client keeps only 255 bytes")
        .write();
  }
}

void Gateway::deliver(const Travelling& journey) {
  http::Response& response = journey->passed.response;
  if (std::exchange(journey->accepts_gzip, false) &&
      response.body.size() >= least_bytes_to_compress) {
    workers_.add([this, journey, &response] {
      if (journey->attempt([&] { response.body = http::gzipped(response.body); })) {
        response.headers.emplace_back("Content-Encoding", "gzip");
      }
      deliver(journey);
    });
    return;
  }
  tally_.count_departure();
  journey->done(std::move(journey->passed));
}

void Gateway::back_off(const Travelling& journey, std::string failure) {
  journey->passed.summary.problem = "upstream: " + failure;
  journey->passed.refusal =
      http::Refusal{{}, 503, "the project's scheduler does not answer", back_off_delay()};
  tally_.count_upstream(std::move(failure));
  deliver(journey);
}

Status Gateway::status() const {
  Status status{.steers = steers(),
                .upstream = http::shown_url(settings_.upstream.url).value_or(""),
                .counts = tally_.counts(),
                .store = writer_.status(),
                .drift = project_.steering()->drift(settings_.mode)};
  status.store.works &= reader_.works();
  return status;
}

void Gateway::keep_time(const std::stop_token& stop) {
  std::vector<std::string> logged_drift;
  do {
    reader_.release_overdue();
    writer_.release_overdue();
    std::vector<std::string> drift = project_.steering()->drift(settings_.mode);
    if (drift == logged_drift) continue;
    for (const std::string& difference : drift) {
      LogEvent(LogLevel::warning, "drift").with("message", difference).write();
    }
    if (drift.empty()) LogEvent(LogLevel::info, "drift_ended").write();
    logged_drift = std::move(drift);
  } while (rest_for(stop, timekeeper_tick));
}

}  // namespace hostfit::server::gateway
