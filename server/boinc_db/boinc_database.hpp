#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/boinc_listing.hpp"
#include "hostfit/common/errors.hpp"
#include "store/mariadb_url.hpp"
#include "store/sql.hpp"
#include "store/store.hpp"

namespace hostfit::server {

/// Tells a failure of BOINC's database from one of the store.
class BoincDatabaseError : public ServiceError {
 public:
  using ServiceError::ServiceError;
};

/// One step of a walk through the table of results.
struct InvalidResults {
  std::vector<JobEnding> endings;
  /// Where the next step starts; empty at the table's end.
  std::optional<std::int64_t> last_id;
};

/// A read-only connection to a BOINC project's database, for one thread.
/// Every query is bounded and follows an index. Failures throw `BoincDatabaseError`, and no message
/// holds the password.
class BoincDatabase {
 public:
  /// Throws `InputError` when the database is not BOINC's.
  explicit BoincDatabase(const sql::MariadbUrl& url);

  /// Results name their versions as the last listing had them.
  BoincListing read_listing();

  /// Of the `count` results after `after_id`, those that came back since `since` and were rejected
  /// by the validator.
  InvalidResults invalid_results(std::int64_t after_id, std::int64_t count, UnixTime since);

  /// Those of the jobs that were over by `cutoff`.
  std::vector<JobEnding> endings_of(std::span<const OpenJob> jobs, UnixTime cutoff);

 private:
  struct Result;

  /// The column, or `stand_in` where an older schema lacks it.
  [[nodiscard]] std::string column(std::string_view table, std::string_view name,
                                   std::string_view stand_in = "0") const;
  std::vector<Result> read_results(std::string_view condition, std::span<const sql::Value> values);
  void query(const std::string& statement, std::span<const sql::Value> values,
             const sql::Connection::RowVisitor& visit);
  [[nodiscard]] JobEnding ending_of(Result result) const;

  std::string name_;
  std::unique_ptr<sql::Connection> connection_;
  std::set<std::string, std::less<>> columns_;  ///< As "table.column".
  std::map<std::int64_t, VersionKey> versions_;
};

}  // namespace hostfit::server
