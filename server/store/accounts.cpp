// An address is claimed by registering it. A key that was only looked up claims nothing, since
// its password may have been mistyped.
#include <algorithm>

#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string hash_of_email(std::string_view email) {
  return hash_of({"email", to_lower(trim(email))});
}

}  // namespace

std::string Store::account_of_key(std::string_view key) { return hash_of({"account key", key}); }

std::vector<std::string> Store::accounts_of_email(std::string_view email) const {
  const std::string hash = hash_of_email(email);
  std::vector<std::string> accounts;
  pool_->read([&](sql::Connection& database) {
    database.query(
        "SELECT account FROM accounts WHERE email = ?"
        " UNION SELECT account FROM lookups WHERE email = ?",
        {hash, hash}, [&](sql::Row& row) { accounts.push_back(row.text()); });
  });
  return accounts;
}

bool Store::register_account(std::string_view email, std::string_view key) {
  const std::string hash = hash_of_email(email);
  const std::string account = account_of_key(key);
  bool is_ours = false;
  pool_->write(
      [&](sql::Connection& database) {
        database.execute("{insert_new} INTO accounts (email, account) VALUES (?,?)",
                         {hash, account});
        is_ours = database.number("SELECT account = ? FROM accounts WHERE email = ? {locked}",
                                  {account, hash}) == 1;
      },
      sql::Access::durable_write);
  return is_ours;
}

void Store::note_lookup(std::string_view email, std::string_view key) {
  pool_->write(
      [&](sql::Connection& database) {
        database.execute("{insert_new} INTO lookups (email, account) VALUES (?,?)",
                         {hash_of_email(email), account_of_key(key)});
      },
      sql::Access::durable_write);
}

AccountMatch Store::match_account(std::string_view email, std::string_view key) const {
  const std::string hash = hash_of_email(email);
  const std::string account = account_of_key(key);
  std::vector<std::int64_t> matches;
  pool_->read([&](sql::Connection& database) {
    matches = database.numbers(
        "SELECT account = ? FROM accounts WHERE email = ?"
        " UNION SELECT 1 FROM lookups WHERE account = ? AND email = ?",
        std::vector<sql::Value>{account, hash, account, hash});
  });
  if (matches.empty()) return AccountMatch::unknown;
  return std::ranges::count(matches, 1) > 0 ? AccountMatch::match : AccountMatch::wrong_key;
}

bool Store::is_registered(std::string_view key) const {
  const std::string account = account_of_key(key);
  bool found = false;
  pool_->read([&](sql::Connection& database) {
    found = database.number("SELECT 1 FROM accounts WHERE account = ?", {account}) ||
            database.number("SELECT 1 FROM lookups WHERE account = ?", {account});
  });
  return found;
}

}  // namespace hostfit::server
