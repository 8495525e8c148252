#include "server/gateway/stand_in.hpp"

#include <utility>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "steering/class_export.hpp"

namespace hostfit::test {

namespace http = server::http;

std::string recorded_round(std::string_view name) {
  return contents_of(source_path("tests/data/exchanges/scheduler-8.3.0") / name);
}

std::string exported_classes(const std::filesystem::path& project) {
  return server::export_classes(
             server::load_project(project, Dialect::corrected, {.sent_by_boinc = true}))
      .text;
}

StandIn::StandIn() {
  reply_with(recorded_round("1-reply.xml"));
  http::Listener listener = http::listen_on("127.0.0.1:0");
  url_ = listener.origin + "/test_cgi/cgi";
  server_.emplace(std::move(listener),
                  http::Limits{.body_bytes = std::size_t{256} << 20U,
                               .connections = 10'000,
                               .timeout = patience,
                               .shutdown_grace = {},
                               .requests_per_minute = 0,
                               .host_threads = 0},
                  static_cast<http::Handler&>(*this));
}

void StandIn::reply_with(std::string reply) {
  follow([reply = std::move(reply)](const http::Request&) { return reply; });
}

void StandIn::follow(Script script) {
  const std::scoped_lock lock(mutex_);
  script_ = std::move(script);
}

void StandIn::hold() {
  const std::scoped_lock lock(mutex_);
  holds_ = true;
}

void StandIn::release() {
  const std::scoped_lock lock(mutex_);
  holds_ = false;
  for (const auto& send : std::exchange(held_, {})) send();
}

std::size_t StandIn::count() const {
  const std::scoped_lock lock(mutex_);
  return count_;
}

http::Request StandIn::last_request() const {
  const std::scoped_lock lock(mutex_);
  return last_request_;
}

http::Lane StandIn::lane_of(const http::Request& /*request*/) const { return http::Lane::detached; }

void StandIn::answer_later(http::Request request, http::Respond respond) {
  const std::scoped_lock lock(mutex_);
  auto send = std::bind_front(std::move(respond), http::xml_response(200, script_(request)));
  ++count_;
  last_request_ = std::move(request);
  if (holds_) {
    held_.emplace_back(std::move(send));
  } else {
    send();
  }
}

http::Response StandIn::refuse(const http::Request& /*request*/, const http::Refusal& refusal) {
  return http::error_response(refusal.status, refusal.message);
}

}  // namespace hostfit::test
