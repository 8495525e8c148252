#include "server/store/mariadb_server.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>

#include "store/mariadb.hpp"

namespace hostfit::test {
namespace {

std::unique_ptr<server::sql::Connection> connect_as_root(const std::string& socket) {
  return server::sql::open_mariadb(
      {.user = "root", .password = "", .host = "localhost", .database = "mysql", .socket = socket},
      patience);
}

}  // namespace

MariadbServer& MariadbServer::shared() {
  static MariadbServer server;
  return server;
}

MariadbServer::MariadbServer() {
  std::vector<std::string> install = with_options({"mariadb-install-db"});
  install.insert(install.end(), {"--auth-root-authentication-method=normal", "--skip-test-db",
                                 "--skip-name-resolve"});
  const Finished installed = run(install);
  if (installed.status != 0) {
    throw std::runtime_error("mariadb-install-db failed:\n" + installed.out + installed.err);
  }
  start();
  connect_as_root(socket())->execute(
      fmt::format("GRANT ALL ON `fleet%`.* TO hostfit@localhost IDENTIFIED BY '{}'", password));
}

std::vector<std::string> MariadbServer::with_options(std::vector<std::string> command) const {
  // Without flushing it is quick, and still loses nothing when killed.
  command.insert(command.end(), {"--no-defaults", "--datadir=" + (folder_ / "data").string(),
                                 "--tmpdir=" + folder_.path().string(),
                                 "--innodb-buffer-pool-size=32M", "--innodb-log-file-size=8M",
                                 "--innodb-use-native-aio=0", "--innodb-flush-log-at-trx-commit=2",
                                 "--innodb-file-per-table=0", "--innodb-autoextend-increment=1"});
  if (geteuid() == 0) command.emplace_back("--user=root");
  return command;
}

std::string MariadbServer::new_database() {
  start();
  const std::string name = fmt::format("fleet{}", ++databases_);
  connect_as_root(socket())->execute("CREATE DATABASE " + name);
  return fmt::format("mariadb://hostfit:{}@localhost/{}?socket={}", password, name, socket());
}

void MariadbServer::stop() {
  if (process_) process_->stop(SIGKILL);
  process_.reset();
}

void MariadbServer::start(const std::vector<std::string>& options) {
  if (process_) return;
  std::vector<std::string> command = with_options({MARIADBD});
  command.insert(command.end(), {"--skip-networking", "--socket=" + socket()});
  command.insert(command.end(), options.begin(), options.end());
  process_ = std::make_unique<Process>(command);
  const auto answers = [&] {
    if (!process_->running()) throw std::runtime_error("mariadbd ended:\n" + process_->err());
    try {
      return connect_as_root(socket()) != nullptr;
    } catch (const ServiceError&) {
      return false;
    }
  };
  if (!eventually(answers)) throw std::runtime_error("mariadbd is silent:\n" + process_->err());
}

void MariadbServer::restart(const std::vector<std::string>& options) {
  if (process_) process_->stop();
  process_.reset();
  start(options);
}

void MariadbServer::restart_without_room() {
  if (process_) process_->stop();
  process_.reset();
  const auto mebibytes = std::filesystem::file_size(folder_ / "data/ibdata1") >> 20U;
  start({fmt::format("--innodb-data-file-path=ibdata1:12M:autoextend:max:{}M", mebibytes + 1)});
}

void MariadbServer::freeze() {
  kill(process_->id(), SIGSTOP);
  siginfo_t ignored{};
  waitid(P_PID, process_->id(), &ignored, WSTOPPED);
}

double MariadbServer::cpu_seconds() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process_->id(), &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error("the CPU time of mariadbd cannot be read");
  }
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

void MariadbServer::thaw() { kill(process_->id(), SIGCONT); }

}  // namespace hostfit::test
