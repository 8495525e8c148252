#include "report/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/resources.hpp"
#include "protocol/trial_timing.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::client {
namespace {

std::string version_label(std::uint32_t number, const std::string& plan_class) {
  return fmt::format("{}.{:02} ({})", number / 100, number % 100,
                     plan_class.empty() ? "no plan class" : printable(plan_class));
}

std::string resource_label(const std::string& resource) {
  if (find_resource(resource) == nullptr) return printable(resource);
  return fmt::format("the {}", title_of_resource(resource));
}

/// Empty when there is nothing to say.
std::string row(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {:<12} {}\n", label, printable(text));
}

std::string device_text(const report::Offer& offer) {
  std::string text = offer.device ? offer.device->name : "";
  if (text.empty() && !offer.devices.empty()) text = offer.devices.front();
  if (offer.device && offer.device->pci_address)
    text += " at " + to_string(*offer.device->pci_address);
  if (!offer.opencl_driver.empty()) text += ", OpenCL driver " + offer.opencl_driver;
  return text;
}

std::string usage_text(const report::Offer& offer) {
  std::string text = share_of(offer.avg_ncpus, "CPU");
  if (offer.gpu_usage > 0) text = share_of(offer.gpu_usage, "GPU") + ", " + text;
  if (offer.gpu_ram > Bytes{}) text += ", " + to_string(offer.gpu_ram) + " of GPU memory";
  if (offer.mem_usage > Bytes{}) text += ", " + to_string(offer.mem_usage) + " of memory";
  return text;
}

std::string choice_rows(const report::Offer& offer) {
  return row("platform", offer.platform) + row("device", device_text(offer)) +
         row("uses", usage_text(offer)) + row("expected", to_string(offer.projected_flops)) +
         row("arguments", trim(offer.cmdline));
}

std::string refusal_rows(const report::Offer& offer) {
  std::string rows;
  for (const report::Ground& reason : offer.reasons) {
    rows += row(rows.empty() ? "because" : "", reason.message);
  }
  return rows + row("way out", offer.way_out);
}

/// Versions for other platforms, of which a project may have dozens, are only counted.
std::string loser_rows(const report::Offer& offer) {
  std::string rows;
  const auto add = [&](std::string_view text) {
    rows += row(rows.empty() ? "passed over" : "", text);
  };
  int elsewhere = 0;
  for (const report::Rival& loser : offer.losers) {
    if (loser.reasons.size() == 1 && loser.reasons.front().tag == "platform") {
      ++elsewhere;
      continue;
    }
    std::string text = version_label(loser.version, loser.plan_class);
    if (loser.platform != offer.platform) text += " for " + loser.platform;
    for (const report::Ground& reason : loser.reasons) {
      text += (&reason == loser.reasons.data() ? ": " : "; ") + reason.message;
    }
    add(text);
  }
  if (elsewhere > 0) add(fmt::format("{} for other platforms", counted(elsewhere, "version")));
  return rows;
}

/// Each line behind a rule, so that a program's words cannot pass for ours.
std::string quoted_lines(std::string_view output) {
  std::string text;
  if (output.empty()) return text;
  if (output.ends_with('\n')) output.remove_suffix(1);
  for (const std::string_view line : split(output, '\n')) {
    text += fmt::format("  | {}\n", printable(line));
  }
  return text;
}

Json selection_to_json(const report::Offer& offer, const Delivery& delivery) {
  Json object = report::offer_to_json(offer);
  for (std::size_t at = 0; at < delivery.paths.size(); ++at) {
    object["files"][at]["path"] = delivery.paths[at].string();
  }
  if (delivery.run) object["run"] = report::outcome_to_json(*delivery.run);
  if (!delivery.error.empty()) object["error"] = delivery.error;
  return object;
}

}  // namespace

std::string title_of(const report::Offer& offer) {
  return printable(offer.app) + " " + version_label(offer.version.value_or(0), offer.plan_class);
}

std::string choices_to_text(const std::string& url, const report::Reply& reply) {
  const std::string name = reply.project.empty() ? "the project" : printable(reply.project);
  std::string text = fmt::format("Reported to {} at {}\n", name, url);
  if (reply.selections.empty()) text += "It has no apps yet.\n";
  for (const report::Offer& offer : reply.selections) {
    text += fmt::format("\n{} on {}: ", printable(offer.app), resource_label(offer.resource));
    if (offer.version) {
      text += fmt::format("version {}\n{}", version_label(*offer.version, offer.plan_class),
                          choice_rows(offer));
    } else {
      text += "no version fits\n" + refusal_rows(offer);
    }
    text += loser_rows(offer);
  }
  return text;
}

std::string changes_to_text(const report::Reply& before, const report::Reply& after) {
  std::string text;
  for (const report::Offer& now : after.selections) {
    const auto gave_way = [&](const report::Offer& then) {
      return then.app == now.app && then.resource == now.resource &&
             title_of(then) != title_of(now);
    };
    if (std::ranges::none_of(before.selections, gave_way)) continue;
    const bool to_compare = std::ranges::any_of(now.losers, [](const report::Rival& loser) {
      return std::ranges::count(loser.reasons, std::string_view("rival_on_trial"),
                                &report::Ground::tag) > 0;
    });
    if (to_compare) {
      text += fmt::format("On {} the next --run tries {}, which may be faster.\n",
                          resource_label(now.resource), title_of(now));
      continue;
    }
    text += fmt::format("On {} it now offers {}.\n", resource_label(now.resource),
                        now.version ? title_of(now) : "no version of " + printable(now.app));
  }
  return text;
}

std::string run_to_text(const ChildResult& result) {
  const std::string output = quoted_lines(result.out) + quoted_lines(result.err);
  const double seconds = result.elapsed.count();
  if (result.ending != Ending::exited || result.code != 0) {
    return fmt::format("{}  Failed after {:.2f} s: it {}.\n", output, seconds,
                       describe_ending(result));
  }
  const std::optional<Flops> speed = report::read_trial_speed(result.err);
  return fmt::format("{}  Succeeded in {:.2f} s{}.\n", output, seconds,
                     speed ? ", at " + to_string(*speed) : "");
}

std::string report_to_json(const std::string& url, const report::Reply& reply,
                           const std::vector<Delivery>& deliveries) {
  Json object{{"url", url},
              {"project", reply.project},
              {"public_key", reply.public_key.empty() ? Json() : Json(reply.public_key)},
              {"selections", Json::array()}};
  for (std::size_t at = 0; at < deliveries.size(); ++at) {
    object["selections"].push_back(selection_to_json(reply.selections[at], deliveries[at]));
  }
  return to_json_line(object) + "\n";
}

}  // namespace hostfit::client
