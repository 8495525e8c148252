#include "cli/diff_gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cli/remarks.hpp"
#include "cli/table.hpp"
#include "fleet/wording.hpp"
#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string lost_share_of_speed(const PartLoss& part) {
  const auto megaflops = [](Flops speed) { return std::llround(speed.value / 1e6); };
  return percent_text(megaflops(part.lost_speed), megaflops(part.speed));
}

/// Holds parts of the fleet against the limits, and remembers whether any failed.
class Gatekeeper {
 public:
  explicit Gatekeeper(const DiffGate& gate) : gate_(gate) {}

  [[nodiscard]] bool has_failed() const { return has_failed_; }

  void fail(const std::string& message) {
    fmt::print(stderr, "{}\n", printable(message));
    has_failed_ = true;
  }

  void judge_named(const std::vector<PartLoss>& parts, std::string_view names,
                   std::string_view kind) {
    for (const std::string_view piece : split(names, ',')) {
      const std::string_view name = trim(piece);
      const bool is_each = equals_any_case(name, "each");
      bool is_found = false;
      std::vector<std::string_view> known;
      for (const PartLoss& part : parts) {
        known.emplace_back(part.name);
        if (!is_each && !equals_any_case(name, part.name)) continue;
        is_found = true;
        judge(part, part.name + ": ", /*needs_speed=*/!is_each);
      }
      if (is_found) continue;
      fail(fmt::format("the fleet has no host with the {} {}; it has {}", kind, in_quotes(name),
                       fmt::join(known, ", ")));
    }
  }

  void judge(const PartLoss& part, const std::string& place, bool needs_speed) {
    if (gate_.max_lost_percent) judge_hosts(part, place, *gate_.max_lost_percent);
    if (!gate_.max_lost_speed_percent) return;
    const double most = *gate_.max_lost_speed_percent;
    if (part.lost_speed > part.speed * (most / 100)) {
      fail(fmt::format("{}{} of {} ({}) would be lost, and at most {}% may", place,
                       to_string(part.lost_speed), to_string(part.speed), lost_share_of_speed(part),
                       most));
    } else if (part.unknown > part.concerned || (needs_speed && part.speed == Flops{})) {
      fail(place + "too few hosts are known to get work, so the lost speed cannot be judged");
    }
  }

 private:
  void judge_hosts(const PartLoss& part, const std::string& place, double most) {
    // The margin keeps a loss of exactly 0.7% within a limit of 0.7, which no double holds.
    const double allowed = (most / 100 * static_cast<double>(part.hosts)) + 1e-6;
    if (static_cast<double>(part.lost) > allowed) {
      fail(fmt::format("{}{} of {} ({}) would lose work, and at most {}% may", place,
                       with_commas(part.lost), hosts_text(part.hosts),
                       percent_text(part.lost, part.hosts), most));
      return;
    }
    if (static_cast<double>(part.lost + part.unknown) <= allowed) return;
    const std::string doubt =
        fmt::format("{}the loss may pass {}%, since the effect on {} is unknown", place, most,
                    hosts_text(part.unknown));
    if (part.unknown > part.concerned) {
      fail(
          fmt::format("{}, and only {} could be judged; judge it on hosts that have "
                      "called the server, or compare the class files",
                      doubt, hosts_text(part.concerned)));
    } else {
      print_warning(doubt);
    }
  }

  const DiffGate& gate_;
  bool has_failed_ = false;
};

}  // namespace

void DiffGate::declare(cli::Command command) {
  command
      .option("--max-lost-percent", max_lost_percent,
              "Exit with status 1 when more than this share of the hosts loses something, or when "
              "the fleet cannot tell")
      .placeholder("PERCENT")
      .between(0, 100);
  command
      .option("--max-lost-speed-percent", max_lost_speed_percent,
              "The same for the share of their speed that the hosts lose")
      .placeholder("PERCENT")
      .between(0, 100);
  command
      .option("--platform", platforms,
              "Hold these platforms to the limits, one by one: names with commas, or `each`")
      .placeholder("NAMES");
  command.option("--resource", resources, "The same for resources, such as cpu,nvidia")
      .placeholder("NAMES");
}

void DiffGate::check() const {
  if ((platforms || resources) && !max_lost_percent && !max_lost_speed_percent) {
    throw InputError(
        "--platform and --resource need --max-lost-percent or --max-lost-speed-percent");
  }
}

cli::ExitStatus DiffGate::judge(const Diff& diff, const std::optional<Losses>& losses) const {
  if (!max_lost_percent && !max_lost_speed_percent) return cli::ExitStatus::done;
  Gatekeeper keeper(*this);
  if (diff.extent.hosts == 0) {
    keeper.fail("the fleet has no host to judge the change on");
  } else if (platforms || resources) {
    if (platforms) keeper.judge_named(losses->platforms, *platforms, "platform");
    if (resources) keeper.judge_named(losses->resources, *resources, "resource");
  } else {
    PartLoss whole = losses
                         ? losses->whole
                         : PartLoss{"", diff.extent.hosts, diff.lost, diff.unknown, diff.concerned};
    whole.unknown += diff.extent.unreadable;
    keeper.judge(whole, "", /*needs_speed=*/true);
  }
  return keeper.has_failed() ? cli::ExitStatus::findings : cli::ExitStatus::done;
}

std::string losses_to_text(const Losses& losses) {
  Table table("<>>>>>");
  table.add({"", "hosts", "lost", "", "lost speed", ""});
  const auto add_row = [&](const std::string& name, const PartLoss& part) {
    table.add({name, with_commas(part.hosts), with_commas(part.lost),
               percent_text(part.lost, part.hosts), to_string(part.lost_speed),
               lost_share_of_speed(part)});
  };
  add_row("the whole fleet", losses.whole);
  for (const auto* parts : {&losses.platforms, &losses.resources}) {
    for (const PartLoss& part : *parts) {
      if (part.lost > 0 || part.lost_speed > Flops{}) add_row(part.name, part);
    }
  }
  return "\nLosses by platform and resource\n" + table.text();
}

}  // namespace hostfit::server
