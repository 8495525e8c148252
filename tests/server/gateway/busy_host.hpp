#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/gateway/stand_in.hpp"

// Endless traffic, made from the recorded rounds.
namespace hostfit::test {

/// The recorded client. Each call reports all its jobs as done, and asks for one more.
class BusyHost {
 public:
  /// `number` tells it from the other hosts of the account.
  BusyHost(std::string_view key, int number);

  /// The reply, or else the error's text. As a real client does, it keeps each result until a
  /// reply acknowledges it.
  std::string call(const std::string& scheduler_url);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool has_results() const { return !results_.empty(); }
  /// The oldest first.
  [[nodiscard]] const std::vector<std::string>& acknowledged() const { return acknowledged_; }

 private:
  std::string request_;
  std::string id_ = "0";
  int calls_ = 0;
  std::vector<std::string> results_;
  std::vector<std::string> acknowledged_;
};

/// Gives each new caller an id, acknowledges every result, and sends one new job.
StandIn::Script scheduling();

}  // namespace hostfit::test
