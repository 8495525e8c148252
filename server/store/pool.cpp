#include "store/pool.hpp"

#include <algorithm>
#include <exception>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "store/mariadb.hpp"
#include "support/text.hpp"

namespace hostfit::server::sql {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_idle_connections = 16;
constexpr int max_attempts = 10;
constexpr auto pause_for_each_lost_race = 2ms;
constexpr auto writer_wait = 3s;
constexpr auto quick_patience = 5s;
constexpr auto long_patience = 600s;
/// After a database has kept one caller waiting this long in vain, others are refused at once
/// for as long again, so that requests do not pile up.
constexpr auto rest = 2s;

}  // namespace

/// The transaction that one thread's writes share while it exists.
class Pool::Group {
 public:
  explicit Group(Pool& pool) : pool_(pool), outer_(std::exchange(of_this_thread, this)) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    of_this_thread = outer_;
    if (connection_ && connection_->roll_back()) {
      pool_.give_back(Lane::writer, std::move(connection_));
    }
  }

  static Group* on(const Pool& pool) {
    return of_this_thread != nullptr && &of_this_thread->pool_ == &pool ? of_this_thread : nullptr;
  }

  void write(const Work& work, Access access, std::string_view subject) {
    // SQLite cannot make an open transaction durable.
    if (pool_.sqlite_ && access > access_) commit();
    unless_failed([&] {
      if (pool_.sqlite_ && !turn_) turn_ = pool_.wait_for_turn();
      access_ = std::max(access_, access);
      if (!connection_) connection_ = pool_.begin(Lane::writer, access_);
      if (pool_.url_ && (subject.empty() || !subjects_.emplace(subject).second))
        connection_->settle();
      work(*connection_);
    });
  }

  void commit() {
    unless_failed([&] {
      if (!connection_) return;
      connection_->commit();
      pool_.give_back(Lane::writer, std::move(connection_));
    });
  }

 private:
  void unless_failed(const auto& step) {
    try {
      if (!failure_) step();
    } catch (const LostRace& error) {
      // The database works, so this is no `ServiceError`.
      failure_ = std::make_exception_ptr(std::runtime_error(error.what()));
    } catch (const ServiceError& error) {
      ++pool_.failed_writes_;
      failure_ = std::make_exception_ptr(ServiceError(pool_.name_ + ": " + error.what()));
    } catch (...) {
      failure_ = std::current_exception();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  static inline thread_local Group* of_this_thread = nullptr;

  Pool& pool_;
  Group* outer_;
  std::unique_lock<std::timed_mutex> turn_;
  std::unique_ptr<Connection> connection_;  ///< Set while a transaction is open.
  Access access_ = Access::write;
  std::set<std::string> subjects_;
  std::exception_ptr failure_;
};

Pool::Pool(const std::string& location, Work check) : check_(std::move(check)) {
  if (trim(location).empty()) throw InputError("the name of the database is empty");
  if (is_database_url(location)) {
    url_ = parse_mariadb_url(location);
    name_ = to_string(*url_);
  } else {
    sqlite_.emplace(location);
    name_ = location;
  }
}

void Pool::open(bool may_create, const Work& work) {
  try {
    std::unique_ptr<Connection> connection = connect(Lane::patient, may_create);
    work(*connection);
    give_back(Lane::patient, std::move(connection));
  } catch (const InputError& error) {
    throw InputError(Diagnostic{name_, 0, error.what()});
  } catch (const ServiceError& error) {
    throw ServiceError(name_ + ": " + error.what());
  }
}

void Pool::write(const Work& work, Access access, std::string_view subject) {
  if (Group* const shared = Group::on(*this)) {
    shared->write(work, access, subject);
  } else if (url_) {
    transact(Lane::writer, access, work);
  } else {
    Group alone(*this);
    alone.write(work, access, subject);
    alone.commit();
  }
}

void Pool::group(const std::function<void()>& steps) {
  Group shared(*this);
  steps();
  shared.commit();
}

bool Pool::empty_log() {
  if (!sqlite_) return true;
  try {
    const std::unique_lock turn = wait_for_turn();
    std::unique_ptr<Connection> connection = begin(Lane::writer, Access::read);
    connection->commit();
    const bool is_empty = connection->empty_log();
    give_back(Lane::writer, std::move(connection));
    return is_empty;
  } catch (const ServiceError& error) {
    ++failed_writes_;
    throw ServiceError(name_ + ": " + error.what());
  }
}

// SQLite takes one writer at a time. Queueing here spares our threads its polling, and keeps them
// on one connection, whose cache then stays valid.
std::unique_lock<std::timed_mutex> Pool::wait_for_turn() {
  std::unique_lock turn(sole_writer_, std::chrono::system_clock::now() + writer_wait);
  if (!turn) throw ServiceError("the database is busy");
  return turn;
}

std::unique_ptr<Connection> Pool::connect(Lane lane, bool may_create) const {
  if (sqlite_) return sqlite_->connect(may_create);
  return open_mariadb(*url_, lane == Lane::patient ? long_patience : quick_patience);
}

std::unique_ptr<Connection> Pool::reconnect(Lane lane) {
  const Clock::time_point start = Clock::now();
  if (const std::scoped_lock lock(mutex_); start < resting_until_) {
    throw ServiceError("the database does not answer");
  }
  try {
    std::unique_ptr<Connection> connection = connect(lane, false);
    check_(*connection);
    return connection;
  } catch (const std::runtime_error& error) {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() - start >= rest) resting_until_ = Clock::now() + rest;
    // Whatever is wrong with the database now, it is no fault of the caller's input.
    throw ServiceError(error.what());
  }
}

// A write through one SQLite connection empties the cache of every other. So a quick read takes the
// one that wrote last, if that is idle.
std::vector<std::unique_ptr<Connection>>& Pool::idle_of(Lane lane) {
  return idle_.at(static_cast<std::size_t>(sqlite_ && lane == Lane::quick ? Lane::writer : lane));
}

std::unique_ptr<Connection> Pool::take_idle(Lane lane) {
  const std::scoped_lock lock(mutex_);
  auto* idle = &idle_of(lane);
  // SQLite's connections are all alike, and no new one can be made while a displaced one is idle.
  if (sqlite_ && idle->empty()) {
    idle = &*std::ranges::max_element(idle_, {}, [](const auto& one) { return one.size(); });
  }
  if (idle->empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle->back());
  idle->pop_back();
  return connection;
}

void Pool::give_back(Lane lane, std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  auto& idle = idle_of(lane);
  if (idle.size() < max_idle_connections) idle.push_back(std::move(connection));
}

std::unique_ptr<Connection> Pool::begin(Lane lane, Access access) {
  if (std::unique_ptr<Connection> connection = take_idle(lane)) {
    try {
      connection->begin(access);
      return connection;
    } catch (const ServiceError&) {
      if (connection->roll_back()) {
        give_back(lane, std::move(connection));
        throw;
      }
    }
    connection.reset();
    // It broke while it was idle, and so did the others. The database itself may be back.
    const std::scoped_lock lock(mutex_);
    for (auto& idle : idle_) idle.clear();
  }
  std::unique_ptr<Connection> connection = reconnect(lane);
  connection->begin(access);
  return connection;
}

void Pool::attempt(Lane lane, Access access, const Work& work) {
  std::unique_ptr<Connection> connection = begin(lane, access);
  try {
    work(*connection);
    connection->commit();
  } catch (...) {
    if (connection->roll_back()) give_back(lane, std::move(connection));
    throw;
  }
  give_back(lane, std::move(connection));
}

void Pool::transact(Lane lane, Access access, const Work& work) {
  for (int attempts = 1;; ++attempts) {
    try {
      attempt(lane, access, work);
      return;
    } catch (const LostRace& error) {
      if (attempts == max_attempts) throw ServiceError(name_ + ": " + error.what());
      std::this_thread::sleep_for(attempts * pause_for_each_lost_race);
    } catch (const ServiceError& error) {
      if (access != Access::read) ++failed_writes_;
      throw ServiceError(name_ + ": " + error.what());
    }
  }
}

}  // namespace hostfit::server::sql
