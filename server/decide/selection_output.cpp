#include "decide/selection_output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "decide/bars.hpp"
#include "decide/verdict_output.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

Json loser_to_json(const Loser& loser) {
  Json object = Json::object();
  object["version"] = loser.number;
  object["platform"] = loser.platform;
  object["plan_class"] = loser.plan_class;
  object["reasons"] = reasons_to_json(loser.reasons);
  return object;
}

std::string losers_to_text(const std::vector<Loser>& losers) {
  std::string text;
  int elsewhere = 0;
  for (const Loser& loser : losers) {
    if (loser.reasons.size() == 1 && loser.reasons.front().tag == platform_tag) {
      ++elsewhere;
      continue;
    }
    const std::string label = label_of(loser.number, loser.platform, loser.plan_class);
    for (const Reason& reason : loser.reasons) {
      text += fmt::format("  not {}: {}\n", printable(label), printable(reason.message));
    }
  }
  if (elsewhere == 1) text += "  1 more is for another platform\n";
  if (elsewhere > 1) text += fmt::format("  {} more are for other platforms\n", elsewhere);
  return text;
}

std::string file_fault_of(const Choice& choice) {
  return choice.version != nullptr ? choice.version->file_fault : std::string();
}

}  // namespace

Json selection_to_json(const Selection& selection) {
  Json object = Json::object();
  object["app"] = selection.app->name;
  object["resource"] = selection.resource;
  if (const std::optional<Choice>& choice = selection.choice) {
    object["version"] = choice->number();
    object["platform"] = choice->platform();
    object["plan_class"] = choice->plan_class();
    add_usage_keys(object, choice->verdict, choice->command_line(), selection.devices);
    if (const std::string fault = file_fault_of(*choice); !fault.empty())
      object["withheld"] = fault;
  } else {
    object["version"] = nullptr;
    object["reasons"] = reasons_to_json(selection.reasons);
    if (!selection.way_out.empty()) object["way_out"] = selection.way_out;
  }
  Json& losers = object["losers"] = Json::array();
  for (const Loser& loser : selection.losers) losers.push_back(loser_to_json(loser));
  return object;
}

std::string selection_to_text(const Selection& selection) {
  std::string text = printable(fmt::format("{} on {}: ", selection.app->name, selection.resource));
  if (const std::optional<Choice>& choice = selection.choice) {
    const std::string label = label_of(choice->number(), choice->platform(), choice->plan_class());
    const std::string usage =
        usage_to_text(choice->verdict, choice->command_line(), selection.devices);
    text += fmt::format("{}\n  {}\n", printable(label), printable(usage));
    if (const std::string fault = file_fault_of(*choice); !fault.empty()) {
      text += fmt::format("  `serve` withholds it: {}\n", printable(fault));
    }
    return text + losers_to_text(selection.losers);
  }
  text += "nothing\n";
  for (const Reason& reason : selection.reasons)
    text += fmt::format("  {}\n", printable(reason.message));
  if (!selection.way_out.empty())
    text += fmt::format("  way out: {}\n", printable(selection.way_out));
  return text;
}

}  // namespace hostfit::server
