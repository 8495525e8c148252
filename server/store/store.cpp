#include "store/store.hpp"

#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/schema.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string hash_of_email(std::string_view email) {
  return hash_of({"email", to_lower(trim(email))});
}

std::optional<std::string> registered_account(sql::Connection& database, std::string_view email) {
  std::optional<std::string> account;
  database.query("SELECT account FROM accounts WHERE email = ?", {hash_of_email(email)},
                 [&](sql::Row& row) { account = row.text(); });
  return account;
}

}  // namespace

Store::Store(const std::string& location, Mode mode)
    : pool_(std::make_unique<sql::Pool>(location, require_current_schema)) {
  const bool may_create = mode == Mode::create;
  pool_->open(may_create,
              [&](sql::Connection& database) { migrate(database, migrations(), may_create); });
}

Store::~Store() = default;

const std::string& Store::name() const { return pool_->name(); }

void Store::commit_together(const std::function<void()>& steps) { pool_->group(steps); }

std::string Store::account_of_key(std::string_view key) { return hash_of({"account key", key}); }

std::optional<std::string> Store::account_of_email(std::string_view email) const {
  std::optional<std::string> account;
  pool_->read([&](sql::Connection& database) { account = registered_account(database, email); });
  return account;
}

bool Store::register_account(std::string_view email, std::string_view key) {
  const std::string account = account_of_key(key);
  bool is_ours = false;
  pool_->write(
      [&](sql::Connection& database) {
        database.execute("{insert_new} INTO accounts (email, account) VALUES (?,?)",
                         {hash_of_email(email), account});
        is_ours = registered_account(database, email) == account;
      },
      sql::Access::durable_write);
  return is_ours;
}

AccountMatch Store::match_account(std::string_view email, std::string_view key) const {
  const std::optional<std::string> account = account_of_email(email);
  if (!account) return AccountMatch::unknown;
  return *account == account_of_key(key) ? AccountMatch::match : AccountMatch::wrong_key;
}

bool Store::is_registered(std::string_view key) const {
  bool found = false;
  pool_->read([&](sql::Connection& database) {
    found = database.number("SELECT 1 FROM accounts WHERE account = ?", {account_of_key(key)})
                .has_value();
  });
  return found;
}

}  // namespace hostfit::server
