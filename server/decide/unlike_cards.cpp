#include "decide/unlike_cards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "engine/surveyed.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// Those that the client may give the app's jobs, and that do not pass, when another card does.
std::vector<CardVerdict> cards_in_the_way(const Candidate& candidate, bool with_words) {
  const Question& question = candidate.question;
  const AppVersion& version = candidate.version;
  if (question.host().gpus.size() < 2 || !version.rules) return {};
  std::vector<CardVerdict> cards =
      judge_cards(*version.rules, question.facts(), question.context(), with_words);
  if (std::ranges::count(cards, Outcome::pass, &CardVerdict::outcome) == 0) return {};
  std::erase_if(cards, [&](const CardVerdict& each) {
    return each.outcome == Outcome::pass ||
           std::ranges::count(each.card->excluded_apps, candidate.app.name) > 0;
  });
  return cards;
}

bool are_only_untested(const std::vector<CardVerdict>& cards) {
  return std::ranges::count(cards, Outcome::fail, &CardVerdict::outcome) == 0;
}

}  // namespace

Outcome judge_unlike_cards(const Candidate& candidate) {
  const std::vector<CardVerdict> cards = cards_in_the_way(candidate, /*with_words=*/false);
  if (cards.empty()) return Outcome::pass;
  return are_only_untested(cards) ? Outcome::unknown : Outcome::fail;
}

std::string unlike_cards_message(const Candidate& candidate) {
  std::vector<std::string> parts;
  for (const CardVerdict& each : cards_in_the_way(candidate, /*with_words=*/true)) {
    parts.push_back(fmt::format("device {}, {} ({})", fmt::join(each.card->boinc_numbers, " and "),
                                printable(each.card->name), each.shortfall));
  }
  return fmt::format("BOINC may give its jobs to a card that it does not suit: {}",
                     fmt::join(parts, "; "));
}

std::string unlike_cards_way_out(const Candidate& candidate) {
  const std::vector<CardVerdict> cards = cards_in_the_way(candidate, /*with_words=*/false);
  if (are_only_untested(cards)) return "once BOINC has given the survey each of its cards,";
  const std::string& url = candidate.question.host().client.project_url;
  std::string lines;
  for (const CardVerdict& each : cards) {
    for (const std::uint32_t number : each.card->boinc_numbers) {
      lines += fmt::format(
          "<exclude_gpu><url>{}</url><type>{}</type><device_num>{}</device_num><app>{}</app>"
          "</exclude_gpu>",
          url.empty() ? "THIS PROJECT'S URL" : printable(url), printable(boinc_type_of(*each.card)),
          number, candidate.app.name);
    }
  }
  return fmt::format("add {} to the options in cc_config.xml and restart BOINC; then", lines);
}

}  // namespace hostfit::server
