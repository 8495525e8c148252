// What a request costs the real server over loopback, with its store and its log.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "server/routes/fixtures.hpp"
#include "server/store/mariadb_server.hpp"
#include "server/yardstick.hpp"

namespace hostfit::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t requests_in_load = 5'000;

struct Target {
  std::string_view path;
  std::string_view in_answer;
  bool on_mariadb = false;
  bool hosts_are_known = false;  ///< Each has called once before.
};

/// A refusal lacks that tag.
constexpr Target scheduler{"/cgi", "<scheduler_version>"};
constexpr Target scheduler_on_mariadb{scheduler.path, scheduler.in_answer, true};
constexpr Target known_hosts{scheduler.path, scheduler.in_answer, false, true};
constexpr Target known_hosts_on_mariadb{scheduler.path, scheduler.in_answer, true, true};
/// It refuses a POST unread, which leaves the cost of the connection, the threads and the log.
constexpr Target idle_route{"/healthz", " 405 "};

/// Sends the request of host `number`, on a connection of its own. False on a wrong answer.
bool call_as_host(const test::TestServer& server, std::size_t number, Target target) {
  const std::string body = test::replaced(requests()[number % requests().size()], "<authenticator>",
                                          fmt::format("<authenticator>{}", number));
  const test::RawConnection connection(server.port());
  connection.send(fmt::format(
      "POST {} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
      target.path, body.size(), body));
  return connection.receive().find(target.in_answer) != std::string::npos;
}

double resident_mib(const test::TestServer& server) {
  return test::metric(server, "process_resident_memory_bytes") / mebibyte.value;
}

/// The argument is the number of clients. Each sends its next request when its last is answered.
void http_load(benchmark::State& state, Target target) {
  const test::TestProject folder;
  folder.add_pulsar_search();
  std::vector<std::string> flags;
  if (target.on_mariadb) flags = {"--db", test::MariadbServer::shared().new_database()};
  const test::TestServer server(folder.path(), flags);
  for (std::size_t number = 0; target.hosts_are_known && number < requests_in_load; ++number) {
    call_as_host(server, number, target);
  }
  // SQLite works within the server.
  const auto database_cpu = [&] {
    return target.on_mariadb ? test::MariadbServer::shared().cpu_seconds() : 0;
  };
  const double t_before = yardstick();
  const double cpu_before = test::metric(server, "process_cpu_seconds_total");
  const double database_before = database_cpu();
  std::vector<Clock::duration> waits(requests_in_load);
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> all_stored = true;
  const auto send_requests = [&] {
    for (std::size_t number = next++; number < waits.size(); number = next++) {
      const Clock::time_point start = Clock::now();
      if (!call_as_host(server, number, target)) all_stored = false;
      waits[number] = Clock::now() - start;
    }
  };
  while (state.KeepRunning()) {
    std::vector<std::jthread> clients(state.range(0));
    for (std::jthread& client : clients) client = std::jthread(send_requests);
  }
  if (!all_stored) state.SkipWithError("the server refused a request");

  std::ranges::sort(waits);
  const double cpu = test::metric(server, "process_cpu_seconds_total") - cpu_before;
  const double total_cpu = cpu + database_cpu() - database_before;
  const auto count = static_cast<double>(waits.size());
  state.counters["requests"] = {count, benchmark::Counter::kIsRate};
  state.counters["p99_ms"] =
      std::chrono::duration<double, std::milli>(waits[waits.size() * 99 / 100]).count();
  const double t = (t_before + yardstick()) / 2;
  state.counters["T_us"] = 1e6 * t;
  state.counters["T_busy_us"] = 1e6 * yardstick(std::thread::hardware_concurrency());
  state.counters["in_T"] = total_cpu / count / t;
  state.counters["total_cpu_us"] = 1e6 * total_cpu / count;
  state.counters["server_cpu_us"] = 1e6 * cpu / count;
  state.counters["server_mib"] = resident_mib(server);
}

/// New hosts at a steady rate, for as many minutes as the argument says, with the server's
/// resident memory after each.
void soak(benchmark::State& state) {
  constexpr std::chrono::milliseconds gap{4};
  const test::TestProject folder;
  folder.add_pulsar_search();
  const test::TestServer server(folder.path());
  std::size_t sent = 0;
  while (state.KeepRunning()) {
    for (int minute = 1; minute <= state.range(0); ++minute) {
      const Clock::time_point end = Clock::now() + std::chrono::minutes(1);
      for (Clock::time_point due = Clock::now(); Clock::now() < end; due += gap) {
        std::this_thread::sleep_until(due);
        if (!call_as_host(server, sent++, scheduler))
          state.SkipWithError("the server refused a request");
      }
      state.counters[fmt::format("mib_{:02}", minute)] = resident_mib(server);
    }
  }
  state.counters["hosts"] = static_cast<double>(sent);
}

BENCHMARK_CAPTURE(http_load, floor, idle_route)->Arg(1)->Arg(8)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(http_load, sqlite, scheduler)
    ->Arg(1)
    ->Arg(8)
    ->Arg(32)
    ->Iterations(1)
    ->UseRealTime();
BENCHMARK_CAPTURE(http_load, mariadb, scheduler_on_mariadb)
    ->Arg(1)
    ->Arg(8)
    ->Arg(32)
    ->Iterations(1)
    ->UseRealTime();
BENCHMARK_CAPTURE(http_load, sqlite_known, known_hosts)->Arg(8)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(http_load, mariadb_known, known_hosts_on_mariadb)
    ->Arg(8)
    ->Iterations(1)
    ->UseRealTime();
BENCHMARK(soak)->Arg(10)->Iterations(1)->UseRealTime();

}  // namespace
}  // namespace hostfit::server

BENCHMARK_MAIN();
