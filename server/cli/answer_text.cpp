#include "cli/answer_text.hpp"

#include <fmt/format.h>

#include "decide/bars.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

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

}  // namespace

std::string usage_to_text(const Verdict& verdict, const std::string& cmdline,
                          const std::vector<std::string>& devices) {
  const Usage& usage = verdict.usage;
  std::string text = fmt::format("{}: ", usage.resource);
  if (usage.gpu_usage != 0) text += share_of(usage.gpu_usage, "GPU") + " + ";
  text += fmt::format("{}, {}", share_of(usage.avg_ncpus, "CPU"), to_string(usage.projected_flops));
  if (!devices.empty() && (verdict.gpu != nullptr || verdict.opencl != nullptr)) {
    text += ", on " + devices.front();
  }
  if (verdict.opencl != nullptr) {
    text += fmt::format(" through the {} driver", to_string(driver_of(*verdict.opencl)));
  }
  if (verdict.gpu != nullptr && devices.size() > 1) {
    text += fmt::format(" (or {})", fmt::join(devices.begin() + 1, devices.end(), ", "));
  }
  if (!cmdline.empty()) text += fmt::format(", with `{}`", trim(cmdline));
  return printable(text);
}

std::string ruling_to_text(const Ruling& ruling, const Grounds& grounds) {
  std::string text = printable(fmt::format("{} on {}: ", ruling.app->name, ruling.resource));
  if (const std::optional<Choice>& choice = ruling.choice) {
    return fmt::format("{}{}\n  {}\n{}", text, printable(choice->label()),
                       usage_to_text(choice->verdict, choice->command_line(), grounds.devices),
                       losers_to_text(grounds.losers));
  }
  text += ruling.undecided ? "unknown\n" : "nothing\n";
  for (const Reason& reason : grounds.reasons) {
    text += fmt::format("  {}\n", printable(reason.message));
  }
  if (!grounds.way_out.empty()) text += fmt::format("  way out: {}\n", printable(grounds.way_out));
  return text;
}

}  // namespace hostfit::server
