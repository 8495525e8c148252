#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/mariadb_url.hpp"
#include "store/sql.hpp"
#include "store/sqlite.hpp"

namespace hostfit::server::sql {

/// Runs transactions on connections that it opens when needed, and drops when they break.
/// Its errors start with the database's name.
class Pool {
 public:
  using Work = std::function<void(Connection&)>;

  /// `check` is given each new connection, since the database may have changed meanwhile.
  Pool(const std::string& location, Work check);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Runs `work` on a first connection, which is not checked, and outside any transaction.
  void open(bool may_create, const Work& work);

  void read(const Work& work) { transact(Lane::quick, Access::read, work); }
  /// For reading that may take minutes.
  void scan(const Work& work) { transact(Lane::patient, Access::read, work); }
  /// `work` is run again when it loses a race. Writes with different subjects touch different
  /// rows, so within a group they need not see what the others have posted.
  void write(const Work& work, Access access = Access::write, std::string_view subject = {});
  /// See `Store::commit_together`.
  void group(const std::function<void()>& steps);
  /// See `Connection::empty_log`.
  bool empty_log();

  [[nodiscard]] std::uint64_t failed_writes() const { return failed_writes_; }

 private:
  enum class Lane { quick, patient, writer };
  using Clock = std::chrono::steady_clock;
  class Group;

  [[nodiscard]] std::unique_ptr<Connection> connect(Lane lane, bool may_create) const;
  std::unique_ptr<Connection> reconnect(Lane lane);
  std::vector<std::unique_ptr<Connection>>& idle_of(Lane lane);
  std::unique_ptr<Connection> take_idle(Lane lane);
  void give_back(Lane lane, std::unique_ptr<Connection> connection);
  std::unique_ptr<Connection> begin(Lane lane, Access access);
  void attempt(Lane lane, Access access, const Work& work);
  std::unique_lock<std::timed_mutex> wait_for_turn();
  void transact(Lane lane, Access access, const Work& work);

  std::optional<MariadbUrl> url_;
  std::optional<SqliteDatabase> sqlite_;  ///< Set when `url_` is not.
  std::string name_;
  Work check_;
  std::timed_mutex sole_writer_;
  std::atomic<std::uint64_t> failed_writes_ = 0;

  std::mutex mutex_;  ///< Guards all that follows.
  std::array<std::vector<std::unique_ptr<Connection>>, 3> idle_;
  Clock::time_point resting_until_;
};

}  // namespace hostfit::server::sql
