// Killing the gateway or its store under load loses no result.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "server/gateway/busy_host.hpp"
#include "server/gateway/gateway_fixture.hpp"
#include "server/store/mariadb_server.hpp"

namespace hostfit::test {
namespace {

class UnderLoad : public GatewayTest {
 protected:
  UnderLoad() {
    boinc.follow([this, schedule = scheduling()](const server::http::Request& request) mutable {
      const std::scoped_lock lock(mutex_);
      EXPECT_TRUE(requests_.insert(request.body).second) << "a request reached BOINC twice";
      for (const std::string& result : all_of(request.body, "result")) {
        reported_.insert(first_of(result, "name"));
      }
      return schedule(request);
    });
    for (int number = 0; number < 4; ++number) hosts_.emplace_back(recorded_key, number);
  }

  void start_with(const std::string& store) { start({"--listen", place_, "--db", store}); }

  void start_calling() {
    for (BusyHost& host : hosts_) {
      callers_.emplace_back([this, &host](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          const bool is_answered = contains(host.call("http://" + place_ + "/cgi"), "<userid>");
          ++(is_answered ? replies_ : failed_calls);
          // A client backs off.
          std::this_thread::sleep_for(std::chrono::milliseconds(is_answered ? 5 : 50));
        }
      });
    }
  }

  bool more_replies_come() {
    const int wanted = replies_ + 20;
    return eventually([&] { return replies_ >= wanted; });
  }

  /// BOINC has each result that a host gave up, and the store has each host's last one.
  void expect_no_result_lost(const std::string& store) {
    callers_.clear();
    ASSERT_TRUE(eventually([&] { return metric(*gateway, "hostfit_gateway_store_backlog") == 0; }));
    const server::Store fleet(store, server::Store::Mode::existing);
    const std::scoped_lock lock(mutex_);
    for (const BusyHost& host : hosts_) {
      ASSERT_FALSE(host.acknowledged().empty());
      EXPECT_THAT(host.acknowledged(), testing::IsSubsetOf(reported_));
      const server::HostId id = fleet.hosts_with_boinc_id(std::stoll(host.id())).at(0);
      EXPECT_EQ(fleet.find_host(id).value().trials.back().name, host.acknowledged().back());
    }
  }

  std::atomic<int> failed_calls = 0;

 private:
  const std::string place_ = fmt::format("127.0.0.1:{}", free_port());
  std::mutex mutex_;
  std::set<std::string> requests_;  ///< Guarded by `mutex_`,
  std::set<std::string> reported_;  ///< and so is this.
  std::atomic<int> replies_ = 0;
  std::vector<BusyHost> hosts_;
  std::vector<std::jthread> callers_;
};

TEST_F(UnderLoad, AKilledGatewayLosesNoResult) {
  start_with(database());
  start_calling();
  ASSERT_TRUE(more_replies_come());
  gateway->process().stop(SIGKILL);
  start_with(database());
  ASSERT_TRUE(more_replies_come());
  expect_no_result_lost(database());
}

TEST_F(UnderLoad, AKilledStoreCostsNoClientItsReply) {
  MariadbServer& mariadb = MariadbServer::shared();
  const std::string store = mariadb.new_database();
  start_with(store);
  start_calling();
  ASSERT_TRUE(more_replies_come());
  mariadb.stop();
  ASSERT_TRUE(more_replies_come());
  EXPECT_EQ(health()["status"], "store_unavailable");
  mariadb.start();
  ASSERT_TRUE(eventually([&] { return health()["status"] == "ok"; }));
  ASSERT_TRUE(more_replies_come());
  expect_no_result_lost(store);
  EXPECT_EQ(failed_calls, 0);
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_visits_dropped_total"), 0);
}

}  // namespace
}  // namespace hostfit::test
