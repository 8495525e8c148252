#include "routes/service.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "decide/builds.hpp"
#include "routes/account_key.hpp"
#include "routes/log.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds store_back_off = 60s;
/// Short, since a balancer that stops sending hosts would never see the store recover.
constexpr std::chrono::seconds store_suspicion = 10s;
/// Hosts are answered in milliseconds, so work that takes this long is stuck.
constexpr std::chrono::seconds longest_host_work = 2s;

http::Response wrong_method(std::string_view path, std::string_view allowed) {
  http::Response response =
      http::error_response(405, fmt::format("{} takes only {}", path, allowed));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

void log_outcomes(const Summary& summary) {
  for (const TrialRecord& trial : summary.recorded) {
    const VersionKey& version = trial.version;
    LogEvent(LogLevel::info, trial.is_real_job ? "job_outcome" : "trial_outcome")
        .with("host", summary.host_id)
        .with("app", version.app)
        .with("version", label_of(version))
        .with("device", trial.setup.device)
        .with("outcome", outcome_name(trial.outcome.state))
        .with("exit_status", trial.outcome.exit_status)
        .write();
  }
  for (const SurveyOutcome& survey : summary.surveys) {
    LogEvent(survey.brought_report ? LogLevel::info : LogLevel::warning, "survey_outcome")
        .with("host", summary.host_id)
        .with("resource", survey.resource)
        .with("outcome", outcome_name(survey))
        .with("exit_status", survey.exit_status)
        .write();
  }
}

}  // namespace

/// What a request comes to. Nobody hears of it until the store has kept what it wrote.
struct Service::Answer {
  const Route& route;
  http::Response response;
  Summary summary;
  LogLevel level = LogLevel::info;
  bool refused = false;
  bool store_failed = false;

  void refuse(const http::Refusal& refusal, LogLevel gravity, std::string_view problem) {
    response = refusal_response(route, refusal);
    summary = {.problem = std::string(problem)};
    level = gravity;
    refused = true;
  }

  void back_off(const ServiceError& error) {
    refuse({{}, 503, "the project's database is unavailable", store_back_off}, LogLevel::error,
           error.what());
    store_failed = true;
  }

  // Never the query or a header: they hold passwords' hashes and the admin token.
  void log(const http::Request& request, http::Clock::duration took) const {
    LogEvent event(level, "request");
    event.with("route", route.name)
        .with("method", request.method)
        .with("path", request.path)
        .with("status", response.status)
        .with("microseconds", took / 1us)
        .with("client", request.address)
        .with("problem", summary.problem);
    if (summary.host_id != 0) event.with("host", summary.host_id);
    if (summary.boinc_host_id != 0) {
      event.with("boinc_host", summary.boinc_host_id)
          .with("jobs_sent", static_cast<std::int64_t>(summary.jobs_sent));
    } else if (summary.host_id != 0) {
      event.with("trials_sent", static_cast<std::int64_t>(summary.trials_sent));
    }
    event.write();
  }
};

/// While it exists, health knows since when a thread has been working for hosts.
class Service::HostWork {
 public:
  explicit HostWork(Service& service) : service_(service) {
    const std::scoped_lock lock(service_.mutex_);
    start_ = service_.host_work_starts_.insert(http::Clock::now());
  }
  HostWork(const HostWork&) = delete;
  HostWork& operator=(const HostWork&) = delete;
  ~HostWork() {
    const std::scoped_lock lock(service_.mutex_);
    service_.host_work_starts_.erase(start_);
  }

 private:
  Service& service_;
  std::multiset<http::Clock::time_point>::iterator start_;
};

Service::Service(const LiveProject& project, Store& store, Policy policy, std::string public_url,
                 std::optional<gateway::GatewaySettings> gateway)
    : project_(project),
      store_(store),
      policy_(policy),
      public_url_(std::move(public_url)),
      web_(store) {
  if (!gateway) return;
  gateway_ = std::make_unique<gateway::Gateway>(
      std::move(*gateway), project, store, [this](const Summary& late) { publish_outcomes(late); });
}

const Route& Service::route_of(const http::Request& request) const {
  return gateway_ ? find_gateway_route(request.path) : find_route(request.path);
}

std::string Service::project_url(const http::Request& request) const {
  return public_url_.empty() ? request.origin + '/' : public_url_;
}

http::Lane Service::lane_of(const http::Request& request) const {
  // The master page is on a BOINC client's way in, and must not queue behind the fleet's pages.
  return request.path == "/" && !gateway_ ? http::Lane::hosts : route_of(request).lane;
}

void Service::answer(std::span<const http::Exchange> exchanges) {
  if (exchanges.empty()) return;
  std::optional<HostWork> work;
  if (lane_of(exchanges.front().request) == http::Lane::hosts) work.emplace(*this);
  const http::Clock::time_point start = http::Clock::now();
  const std::shared_ptr<const Snapshot> snapshot = project_.snapshot();
  std::vector<Answer> answers;
  answers.reserve(exchanges.size());
  const auto attempt_all = [&] {
    answers.clear();
    for (const auto& exchange : exchanges) answers.push_back(attempt(exchange.request, snapshot));
  };
  try {
    exchanges.size() > 1 ? store_.commit_together(attempt_all) : attempt_all();
  } catch (const ServiceError& error) {
    for (Answer& answer : answers) {
      // The master page needs no store, and a refusal stands without it.
      if (answer.route.lane == http::Lane::hosts && !answer.refused) answer.back_off(error);
    }
  } catch (const std::exception&) {
    // One request's own fault, or a race that it lost, undid them all. Apart, it harms no other.
    attempt_all();
  }
  const http::Clock::duration took = http::Clock::now() - start;
  for (std::size_t at = 0; at < answers.size(); ++at) publish(answers[at], exchanges[at], took);
}

void Service::answer_later(http::Request request, http::Respond respond) {
  const auto finish = [this, start = http::Clock::now(), respond = std::move(respond),
                       logged = http::Request{.method = request.method,
                                              .path = request.path,
                                              .address = request.address}](gateway::Passed passed) {
    Answer answer{find_gateway_route(logged.path), std::move(passed.response),
                  std::move(passed.summary)};
    if (!answer.summary.problem.empty()) answer.level = LogLevel::warning;
    if (passed.refusal) {
      answer.response = refusal_response(answer.route, *passed.refusal);
      answer.level = LogLevel::error;
    }
    http::Response response;
    publish(answer, {logged, response}, http::Clock::now() - start);
    respond(std::move(response));
  };
  if (request.method != "POST" && request.method != "GET") {
    finish({.response = wrong_method(request.path, "POST")});
    return;
  }
  gateway::Surroundings surroundings{project_.snapshot(), project_.steering(),
                                     releases_.experience(), project_url(request)};
  // A web server passes on only the scheduler's URL, which tells nothing of where our files are.
  if (public_url_.empty() && !request.header("X-Forwarded-For").empty()) {
    surroundings.project_url.clear();
    if (surroundings.snapshot->project.survey && !has_asked_for_public_url_.exchange(true)) {
      LogEvent(LogLevel::warning, "survey_not_sent")
          .with("message", "give --public-url, so that clients can fetch the survey's files")
          .write();
    }
  }
  gateway_->pass(std::move(request), std::move(surroundings), finish);
}

Service::Answer Service::attempt(const http::Request& request,
                                 const std::shared_ptr<const Snapshot>& snapshot) {
  Answer answer{route_of(request)};
  Call call{request, *snapshot, store_, policy_, project_url(request)};
  const std::shared_ptr<const Experience> experience = releases_.experience();
  call.experience = experience.get();
  try {
    answer.response = dispatch(answer.route, call, snapshot);
    answer.summary = std::move(call.summary);
  } catch (const InputError& error) {
    answer.refuse({.status = 400, .message = error.what()}, LogLevel::info,
                  before_any_quote(error.what()));
  } catch (const ServiceError& error) {
    answer.back_off(error);
  } catch (const std::exception& error) {
    answer.refuse({.status = 500, .message = "the server failed"}, LogLevel::error, error.what());
  }
  return answer;
}

void Service::publish_outcomes(const Summary& summary) {
  if (summary.recorded.empty() && summary.surveys.empty()) return;
  metrics_.count_outcomes(project_.snapshot()->project, summary);
  log_outcomes(summary);
}

void Service::publish(Answer& answer, const http::Exchange& exchange, http::Clock::duration took) {
  if (answer.summary.host_id != 0) store_suspect_until_ = http::Clock::time_point{};
  if (answer.store_failed) metrics_.count_store_failure();
  if (answer.store_failed && answer.route.lane == http::Lane::hosts) {
    store_suspect_until_ = http::Clock::now() + store_suspicion;
  }
  metrics_.count_request(answer.route.name, answer.response.status, took, answer.summary);
  publish_outcomes(answer.summary);
  answer.log(exchange.request, took);
  exchange.response = std::move(answer.response);
}

http::Response Service::refuse(const http::Request& request, const http::Refusal& refusal) {
  const Route& route = route_of(request);
  metrics_.count_refusal(refusal.limit);
  LogEvent(LogLevel::info, "refused")
      .with("limit", refusal.limit)
      .with("path", request.path)
      .with("client", request.address)
      .write();
  return refusal_response(route, refusal);
}

http::Response Service::dispatch(const Route& route, Call& call,
                                 const std::shared_ptr<const Snapshot>& snapshot) {
  const http::Request& request = call.request;
  if (!route.method.empty() && request.method != route.method) {
    return wrong_method(route.path, route.method);
  }
  if (route.answer != nullptr) return route.answer(call);
  if (route.name == "health") return health(*snapshot);
  if (route.name == "metrics") return metrics(*snapshot);
  std::shared_ptr<const Project> shown(snapshot, &snapshot->project);
  if (const auto steering = gateway_ ? project_.steering() : nullptr)
    shown = {steering, &steering->loaded()};
  std::optional<http::Response> page =
      web_.handle(request, shown, call.project_url + "cgi", snapshot->keys.admin_token,
                  {gateway_.get(), &project_, call.experience});
  if (page) return std::move(*page);
  return http::error_response(404, "there is nothing at " + in_quotes(request.path));
}

bool Service::hosts_are_held_up() const {
  const std::scoped_lock lock(mutex_);
  return !host_work_starts_.empty() &&
         http::Clock::now() - *host_work_starts_.begin() > longest_host_work;
}

std::optional<FleetState> Service::working_fleet() const {
  if (http::Clock::now() < store_suspect_until_.load()) return std::nullopt;
  if (gateway_ && !gateway_->status().store.works) return std::nullopt;
  try {
    return store_.checked_state();
  } catch (const ServiceError& error) {
    LogEvent(LogLevel::error, "store_failed").with("message", error.what()).write();
    return std::nullopt;
  }
}

// Health and metrics need no token, so they hold no path and no text of a file.
http::Response Service::health(const Snapshot& snapshot) const {
  const bool is_held_up = hosts_are_held_up();
  const bool works = !is_held_up && working_fleet().has_value();
  const LiveProject::Status status = project_.status();
  const bool is_stale = !status.error.empty();
  Json answer = Json::object();
  answer["status"] = works ? "ok" : "store_unavailable";
  if (is_held_up) answer["status"] = "stalled";
  answer["versions"] = sendable_versions(snapshot.project);
  answer["waiting"] = status.waiting_versions;
  answer["faults"] = snapshot.project.faults.size();
  answer["reload_error"] = is_stale ? Json("an edit was refused; the log says why") : Json();
  if (gateway_) {
    gateway::Status state = gateway_->status();
    state.store.works = works;
    answer["status"] = gateway::condition_of(state);
    answer["gateway"] = gateway::health_of(state);
  }
  if (status.database != DatabaseState::not_read) {
    const bool is_up = status.database == DatabaseState::working;
    answer["boinc_db_up"] = is_up;
    if (!is_up && answer["status"] == "ok") answer["status"] = "boinc_db_unavailable";
  }
  // A gateway still passes requests on, so no balancer is to take it out of service.
  return http::json_response(works || gateway_ ? 200 : 503, to_json_line(answer) + '\n');
}

http::Response Service::metrics(const Snapshot& snapshot) const {
  std::string text = metrics_.text() + releases_.metrics(snapshot.project);
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    text += single_metric(name, help, static_cast<double>(value));
  };
  const std::optional<FleetState> fleet = working_fleet();
  const LiveProject::Status status = project_.status();
  const bool is_stale = !status.error.empty();
  add("hostfit_store_up", "Whether the store works.", fleet.has_value());
  add("hostfit_stalled", "1 while work for hosts is stuck.", hosts_are_held_up());
  if (fleet) add("hostfit_hosts", "Hosts in the store.", fleet->hosts);
  add("hostfit_versions", "App versions that can be sent.", sendable_versions(snapshot.project));
  add("hostfit_waiting_versions", "New versions that wait to be published.",
      status.waiting_versions);
  add("hostfit_project_faults", "Faulty classes and versions.", snapshot.project.faults.size());
  add("hostfit_reloads_total", "Edits taken into use.", status.reloads);
  add("hostfit_reloads_refused_total", "Broken edits.", status.refused_reloads);
  add("hostfit_reload_error", "1 while a broken edit keeps the last good set serving.", is_stale);
  if (status.database != DatabaseState::not_read) {
    add("hostfit_boinc_db_up", "Whether BOINC's database can be read.",
        status.database == DatabaseState::working);
  }
  if (gateway_) text += gateway::metrics_of(gateway_->status());
  return {200, "text/plain; version=0.0.4; charset=utf-8", std::move(text)};
}

}  // namespace hostfit::server
