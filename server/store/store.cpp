#include "store/store.hpp"

#include <algorithm>
#include <random>

#include "store/pool.hpp"
#include "store/schema.hpp"

namespace hostfit::server {
namespace {

/// More than any host takes.
constexpr std::size_t filler_bytes = std::size_t{1} << 20U;

/// Bytes that take their full room on a disk that compresses.
std::string noise(std::size_t size) {
  std::minstd_rand random(std::random_device{}());
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  return bytes;
}

/// A full disk can still be read, and may have room left for a small write.
void write_and_take_back(sql::Pool& pool) {
  const std::string filler = noise(filler_bytes);
  pool.empty_log();
  pool.write([&](sql::Connection& database) {
    database.execute("INSERT INTO scratch (filler) VALUES (?)", {sql::Blob{filler}});
  });
  pool.write([](sql::Connection& database) { database.execute("DELETE FROM scratch"); });
  pool.empty_log();
}

}  // namespace

Store::Store(const std::string& location, Mode mode)
    : pool_(std::make_unique<sql::Pool>(location, require_current_schema)) {
  try {
    set_up(mode != Mode::existing);
  } catch (const ServiceError&) {
    if (mode != Mode::create_when_possible) throw;
  }
}

void Store::set_up(bool may_create) {
  pool_->open(may_create,
              [&](sql::Connection& database) { migrate(database, migrations(), may_create); });
  is_set_up_ = true;
}

Store::~Store() = default;

const std::string& Store::name() const { return pool_->name(); }

void Store::commit_together(const std::function<void()>& steps) { pool_->group(steps); }

FleetState Store::checked_state() {
  if (!is_set_up_) {
    try {
      set_up(/*may_create=*/true);
    } catch (const InputError& error) {
      throw ServiceError(error.what());
    }
  }
  const FleetState fleet = state();
  if (const std::uint64_t failures = pool_->failed_writes(); failures > failures_overcome_) {
    write_and_take_back(*pool_);
    failures_overcome_ = failures;
  }
  return fleet;
}

}  // namespace hostfit::server
