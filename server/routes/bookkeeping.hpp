#pragma once

#include <string>
#include <vector>

#include "decide/grounds.hpp"
#include "store/store.hpp"

// What the routes for BOINC's client and for ours do alike, before and after `decide`.
namespace hostfit::server {

/// `terms`, with a fresh random draw if one of the project's classes asks for it.
ClientTerms with_draw(ClientTerms terms, const Project& project);

/// Writes down what a calling host is sent and told, for the store to keep.
class Bookkeeper {
 public:
  Bookkeeper(const Question& question, const Answer& answer);

  /// The name of the trial that the ruling sends, which is new unless it is sent again.
  std::string send_trial(const Ruling& ruling);
  /// The host has the ruling's chosen version, from this reply or from an earlier one.
  void note_choice(const Ruling& ruling);
  void note_refusal(const Ruling& ruling, const Grounds& grounds);

  [[nodiscard]] KeptDecision entries() && { return std::move(entries_); }

 private:
  const Question& question_;
  KeptDecision entries_;
};

}  // namespace hostfit::server
