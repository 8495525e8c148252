#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "hostfit/common/errors.hpp"
#include "store/store.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t max_key_bytes = 4096;

struct DeleteOptions {
  std::string database;
  std::optional<std::int64_t> host;
  std::optional<std::int64_t> account_of;
  std::optional<std::string> email;
  std::optional<std::string> key_file;
  std::optional<int> silent_days;
  bool imported = false;
};

void declare_delete(cli::Command command, DeleteOptions& options) {
  add_database_option(command, options.database);
  command.option("--host", options.host, "This host").placeholder("ID");
  command.option("--account-of", options.account_of, "This host's account, with all its hosts")
      .placeholder("ID");
  command.option("--email", options.email, "The accounts of this address, with all their hosts")
      .placeholder("ADDRESS");
  command
      .option("--key-file", options.key_file,
              "The account whose key is in this file (- for standard input), with all its hosts")
      .placeholder("FILE");
  command.option("--silent-days", options.silent_days, "Hosts not heard from for this many days")
      .placeholder("DAYS")
      .between(1, 100'000);
  command.flag("--imported", options.imported, "All imported and generated hosts");
}

[[noreturn]] void fail_on_missing_host(HostId id) {
  throw InputError(fmt::format("there is no host {}", id));
}

std::vector<std::string> chosen_accounts(const Store& store, const DeleteOptions& options) {
  if (options.email) return store.accounts_of_email(*options.email);
  if (options.key_file) {
    return {Store::account_of_key(trim(read_text_file(*options.key_file, max_key_bytes)))};
  }
  const std::optional<HostRecord> host = store.find_host(*options.account_of);
  if (!host) fail_on_missing_host(*options.account_of);
  if (host->account.empty()) {
    throw InputError(fmt::format("host {} was imported, and has no account", host->id));
  }
  return {host->account};
}

/// Returns what it deleted, in words.
std::string delete_chosen(Store& store, const DeleteOptions& options) {
  if (options.imported) return counted(store.delete_imported_hosts(), "host");
  if (options.silent_days) {
    const auto limit = current_time() - std::chrono::days(*options.silent_days);
    return counted(store.expire_hosts(limit), "host");
  }
  if (options.host) {
    if (!store.delete_host(*options.host)) fail_on_missing_host(*options.host);
    return fmt::format("host {}", *options.host);
  }
  std::int64_t accounts = 0;
  std::int64_t hosts = 0;
  for (const std::string& account : chosen_accounts(store, options)) {
    if (const std::optional<std::int64_t> deleted = store.delete_account(account)) {
      ++accounts;
      hosts += *deleted;
    }
  }
  if (accounts == 0) throw InputError("there is no such account");
  if (accounts == 1) return "the account and its " + counted(hosts, "host");
  return fmt::format("{} accounts and their {}", accounts, counted(hosts, "host"));
}

cli::ExitStatus run_delete(const DeleteOptions& options) {
  const auto given = {options.host.has_value(),        options.account_of.has_value(),
                      options.email.has_value(),       options.key_file.has_value(),
                      options.silent_days.has_value(), options.imported};
  if (std::ranges::count(given, true) != 1) {
    throw InputError(
        "say what to delete with exactly one of --host, --account-of, --email, --key-file, "
        "--silent-days and --imported");
  }
  Store store(options.database, Store::Mode::existing);
  fmt::print("Deleted {}.\n", delete_chosen(store, options));
  return cli::ExitStatus::done;
}

}  // namespace

void add_delete_command(cli::Program& program) {
  program.add("delete", "Delete a host, an account, or silent or imported hosts from the fleet",
              declare_delete, run_delete);
}

}  // namespace hostfit::server
