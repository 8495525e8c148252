#pragma once

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <string>

#include "harness/files.hpp"
#include "server/store/mariadb_server.hpp"
#include "store/store.hpp"

namespace hostfit::test {

inline constexpr server::UnixTime noon{std::chrono::seconds(1'700'000'000)};

inline Host host_with(std::string cpu, std::string gpu = {}, std::string os = "Linux Debian") {
  Host host{.platforms = {"x86_64-pc-linux-gnu"},
            .cpu = {.model = std::move(cpu)},
            .os_name = std::move(os)};
  if (!gpu.empty()) host.gpus.push_back({.vendor = Vendor::nvidia, .name = std::move(gpu)});
  return host;
}

inline server::TrialRecord trial_named(std::string name) {
  return {.name = std::move(name),
          .version = {"nbody", 108, "x86_64-pc-linux-gnu", "opencl_nvidia"},
          .setup = {"nvidia", "GeForce RTX 3060", "nvidia", "535.54"},
          .issued = noon};
}

/// A request to which the server answers `decision`.
inline server::Visit check_in(server::Store& store, const server::Caller& caller,
                              const server::KeptDecision& decision = {},
                              const std::vector<server::ReportedOutcome>& outcomes = {},
                              const Host& host = host_with("Ryzen 5")) {
  return store.check_in(caller, host, outcomes, [&](const server::Visit&) { return decision; });
}

/// Until it is destroyed, this process can make no file larger.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  sighandler_t handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

/// Gives each test a new database, of the kind that its parameter names.
class EachBackEnd : public testing::TestWithParam<std::string_view> {
 protected:
  static bool is_sqlite() { return GetParam() == "sqlite"; }

  TempDir folder;
  std::string location =
      is_sqlite() ? (folder / "fleet.db").string() : MariadbServer::shared().new_database();
};

}  // namespace hostfit::test

#define ON_EACH_BACK_END(suite)                                             \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values("sqlite", "mariadb"), \
                           [](const auto& test) { return std::string(test.param); })
