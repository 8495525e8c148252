// What the gateway costs: CPU time for a request, and memory for requests that wait.
//
//   gateway-speed
//     against a stand-in that replays BOINC's recorded reply;
//   gateway-speed PROJECT CGI DATABASE_PID ACCOUNT_KEY [FLAG…]
//     against BOINC's own scheduler program CGI, whose feeder and database must be running. Use a
//     test project with 400 unsent jobs. The flags, such as --steer, go to the gateway.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <deque>
#include <exception>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "server/gateway/busy_host.hpp"
#include "server/routes/fixtures.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using Flags = std::vector<std::string>;

constexpr int host_count = 40;
constexpr int rounds_with_boinc = 9;
constexpr int rounds_with_stand_in = 50;
constexpr std::size_t waiting_requests = 1000;

/// Whether the host was sent a job.
bool call_through(const TestServer& gateway, BusyHost& host) {
  const std::string reply = host.call(gateway.url("cgi"));
  if (!contains(reply, "<userid>")) throw std::runtime_error("a request was refused: " + reply);
  return host.has_results();
}

struct Cost {
  double gateway_ms = 0;
  double boinc_ms = 0;
  int requests = 0;
  int with_job = 0;
};

/// One request at a time, so that no two share a commit or the waking of a thread.
Cost cost_of_a_request(const TestServer& gateway, std::string_view key, int rounds,
                       const auto& boinc_seconds) {
  std::vector<BusyHost> hosts;
  for (int number = 0; number < host_count; ++number)
    call_through(gateway, hosts.emplace_back(key, number));
  const auto gateway_seconds = [&] { return metric(gateway, "process_cpu_seconds_total"); };
  const double gateway_before = gateway_seconds();
  const double boinc_before = boinc_seconds();
  Cost cost{.requests = rounds * host_count};
  for (int call = 0; call < cost.requests; ++call) {
    if (call_through(gateway, hosts[call % host_count])) ++cost.with_job;
  }
  cost.gateway_ms = 1000 * (gateway_seconds() - gateway_before) / cost.requests;
  cost.boinc_ms = 1000 * (boinc_seconds() - boinc_before) / cost.requests;
  if (metric(gateway, "hostfit_hosts") != host_count)
    throw std::runtime_error("hosts were not stored");
  return cost;
}

double seconds_of_ended_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

double seconds_of(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error(fmt::format("there is no process {}", process));
  }
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

void measure_against_boinc(std::span<const std::string> arguments) {
  const std::filesystem::path project = arguments[0];
  const std::string cgi = std::filesystem::absolute(arguments[1]);
  const pid_t database = std::stoi(arguments[2]);
  StandIn web_server;
  web_server.follow([&](const server::http::Request& request) {
    const std::string output =
        run({cgi},
            {{{"REQUEST_METHOD", "POST"}, {"CONTENT_LENGTH", std::to_string(request.body.size())}},
             request.body,
             project / "cgi-bin"})
            .out;
    return output.substr(std::min(output.find('<'), output.size()));
  });
  const TempDir scratch;
  Flags flags{"--upstream", web_server.url(), "--db", scratch / "fleet.db"};
  flags.insert(flags.end(), arguments.begin() + 4, arguments.end());
  const TestServer gateway(project, flags);
  const Cost cost = cost_of_a_request(gateway, arguments[3], rounds_with_boinc, [&] {
    return seconds_of_ended_children() + seconds_of(database);
  });
  fmt::print("{} requests, {} of them sent a job\n", cost.requests, cost.with_job);
  fmt::print(
      "CPU a request: gateway and its store {:.3f} ms, cgi and its database {:.2f} ms: 1/{:.1f}\n",
      cost.gateway_ms, cost.boinc_ms, cost.boinc_ms / cost.gateway_ms);
}

void measure_waiting(const TestServer& gateway, StandIn& boinc) {
  const std::string body = recorded_request("gpus/2-request.xml");
  const std::size_t before = boinc.count();
  const auto memory = [&] {
    return metric(gateway, "process_resident_memory_bytes") / mebibyte.value;
  };
  const double idle_mib = memory();
  boinc.hold();
  std::deque<RawConnection> clients;
  while (clients.size() < waiting_requests) {
    clients.emplace_back(gateway.port())
        .send(fmt::format("POST /cgi HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}",
                          body.size(), body));
  }
  if (!eventually([&] { return boinc.count() == before + waiting_requests; })) {
    throw std::runtime_error("the requests did not all arrive");
  }
  const double waiting_mib = memory();
  boinc.release();
  for (const RawConnection& client : clients) {
    if (!contains(client.receive("</scheduler_reply>"), "<userid>")) {
      throw std::runtime_error("a request that waited was not answered");
    }
  }
  fmt::print("  {} waiting requests of {} bytes: {:.1f} MiB in all ({:.1f} before, {:.1f} after)\n",
             waiting_requests, body.size(), waiting_mib, idle_mib, memory());
}

void measure_against_stand_in(bool steers) {
  const TestProject project(TestProject::Keys::none);
  project.add_pulsar_search();
  project.write("apps/sieve/1.01/x86_64-pc-linux-gnu__v3/sieve", "#!/bin/sh\n");
  const std::string rules =
      replaced(contents_of(project.path() / "plan_class_spec.xml"), "</plan_classes>",
               plan_class("v3", "<cpu_feature>avx2</cpu_feature>") + "</plan_classes>");
  project.write(steers ? "hostfit_classes.xml" : "plan_class_spec.xml", rules);
  StandIn boinc;
  boinc.follow(scheduling());
  Flags flags{"--upstream", boinc.url()};
  if (steers) {
    project.write("plan_class_spec.xml", exported_classes(project.path()));
    flags.emplace_back("--steer");
  }
  const TestServer gateway(project.path(), flags);
  const Cost cost =
      cost_of_a_request(gateway, "0123456789abcdef", rounds_with_stand_in, [] { return 0.0; });
  fmt::print("{}\n  CPU a request: {:.3f} ms\n", steers ? "steering" : "watching", cost.gateway_ms);
  measure_waiting(gateway, boinc);
}

}  // namespace
}  // namespace hostfit::test

int main(int count, char** words) try {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() >= 4) {
    hostfit::test::measure_against_boinc(arguments);
  } else if (arguments.empty()) {
    for (const bool steers : {false, true}) hostfit::test::measure_against_stand_in(steers);
  } else {
    throw std::runtime_error("usage: gateway-speed [PROJECT CGI DATABASE_PID ACCOUNT_KEY [FLAG…]]");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
