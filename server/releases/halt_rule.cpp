#include "releases/halt_rule.hpp"

#include <algorithm>
#include <cmath>

namespace hostfit::server {
namespace {

/// A smaller rise in the rate of failures is not worth a halt, however certain it is.
constexpr double least_rise = 0.05;
/// Stands in for a version before of which too little is known.
constexpr Poll assumed_before{.votes = 20, .failing = 2};

/// Adds a host to its voter, and moves the voter's one vote accordingly.
void cast_vote(Poll& hosts_of_voter, double failed_share, Poll& poll) {
  if (hosts_of_voter.votes == 0) ++poll.votes;
  poll.failing -= hosts_of_voter.rate();
  ++hosts_of_voter.votes;
  hosts_of_voter.failing += failed_share;
  poll.failing += hosts_of_voter.rate();
}

bool is_clearly_worse(const Poll& version, Poll before) {
  if (before.votes < least_votes_to_compare) {
    const double rate = std::max(before.rate(), assumed_before.rate());
    before = {assumed_before.votes, assumed_before.votes * rate};
  }
  return version.rate() >= before.rate() + least_rise &&
         surprise(version, before) >= least_surprise;
}

}  // namespace

double surprise(const Poll& a, const Poll& b) {
  const double rate = (a.failing + b.failing) / (a.votes + b.votes);
  const auto term = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  const auto terms = [&](const Poll& poll) {
    return term(poll.failing, poll.votes * rate) +
           term(poll.votes - poll.failing, poll.votes * (1 - rate));
  };
  return 2 * (terms(a) + terms(b));
}

void Ballot::add(Voter voter, double failed_share) {
  cast_vote(hosts_by_account_[voter.account], failed_share, polls_.accounts);
  cast_vote(hosts_by_network_[voter.network], failed_share, polls_.networks);
}

bool calls_for_halt(const Polls& version, const Polls& before) {
  return version.have_enough_failing() && is_clearly_worse(version.accounts, before.accounts) &&
         is_clearly_worse(version.networks, before.networks);
}

}  // namespace hostfit::server
