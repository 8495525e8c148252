#pragma once

#include <cstddef>
#include <unordered_map>

#include "releases/witnesses.hpp"

// When a version fails clearly more than the one before. docs/releases.md states the rule.
namespace hostfit::server {

/// A halt takes this many failing votes, of accounts and also of networks.
inline constexpr double least_failing_votes = 8;
/// With fewer votes than this, too little is known of the version before.
inline constexpr double least_votes_to_compare = 5;

/// A vote fails in part when only some of its hosts or their jobs do.
struct Poll {
  double votes = 0;
  double failing = 0;

  [[nodiscard]] double rate() const { return votes > 0 ? failing / votes : 0; }
};

/// The G-test's statistic for the two having one and the same rate.
double surprise(const Poll& a, const Poll& b);
/// The square of 3.5 standard deviations. The test is repeated at every new outcome, so one that
/// would do for a single look would raise false alarms.
inline constexpr double least_surprise = 3.5 * 3.5;

/// The same hosts, counted once with a vote for each account and once with one for each network.
struct Polls {
  Poll accounts;
  Poll networks;

  [[nodiscard]] bool have_enough_failing() const {
    return accounts.failing >= least_failing_votes && networks.failing >= least_failing_votes;
  }
  [[nodiscard]] bool can_be_compared() const {
    return accounts.votes >= least_votes_to_compare && networks.votes >= least_votes_to_compare;
  }
};

/// Collects how one version fared, host by host.
class Ballot {
 public:
  /// `failed_share` is from 0 to 1.
  void add(Voter voter, double failed_share);
  [[nodiscard]] const Polls& polls() const { return polls_; }

 private:
  Polls polls_;
  std::unordered_map<std::size_t, Poll> hosts_by_account_;
  std::unordered_map<std::size_t, Poll> hosts_by_network_;
};

bool calls_for_halt(const Polls& version, const Polls& before);

}  // namespace hostfit::server
