#include "cli/fleet_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/table.hpp"
#include "fleet/hardware.hpp"
#include "fleet/wording.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t entries_in_summary = 8;

template <class T>
std::span<const T> shown(std::span<const T> entries, Detail detail) {
  return detail == Detail::all ? entries
                               : entries.first(std::min(entries.size(), entries_in_summary));
}

std::string rest_text(std::size_t entries, Detail detail) {
  if (detail == Detail::all || entries <= entries_in_summary) return {};
  return fmt::format("  ... and {} more, which --all shows\n", entries - entries_in_summary);
}

std::string speed_text(Flops speed) { return speed > Flops{} ? to_string(speed) : "-"; }
std::string count_text(std::uint64_t count) { return count > 0 ? with_commas(count) : "-"; }

std::string faults_text(std::string_view rules, const std::vector<std::string>& faults) {
  if (faults.empty()) return {};
  std::string text = fmt::format("\nFAULTS IN {} (what is faulty reaches no host)\n", rules);
  for (const std::string& fault : faults) text += fmt::format("  {}\n", printable(fault));
  return text;
}

std::string classes_text(const Coverage& coverage) {
  if (coverage.classes.empty()) return {};
  Table table("<<>>>><");
  table.add({"class", "runs on", "hosts", "share", "speed", "unknown"});
  for (const ClassCoverage& row : coverage.classes) {
    table.add(
        {row.name, std::string(title_of_resource(row.resource)), with_commas(row.reached.hosts),
         percent_text(row.reached.hosts, coverage.extent.hosts), speed_text(row.reached.flops),
         count_text(row.unknown), row.fault.empty() ? "" : "FAULTY"});
  }
  return "\nClasses\n" + table.text();
}

std::string funnel_text(const ClassCoverage& plan_class) {
  if (plan_class.funnel.empty()) return {};
  Table table(">>><");
  table.add({"refused", "unknown", "left", "condition"});
  for (const FunnelStep& step : plan_class.funnel) {
    table.add({count_text(step.refused), count_text(step.unknown), with_commas(step.remaining),
               step.text});
  }
  return fmt::format("\nFunnel of {}\n{}", printable(plan_class.name), table.text());
}

std::string lacking_needs_text(const AppCoverage& app) {
  Table table("><<");
  table.add({"refused", "version", "condition"});
  bool any = false;
  for (const VersionCoverage& row : app.versions) {
    for (const FunnelStep& step : row.needs) {
      if (step.refused == 0) continue;
      table.add({with_commas(step.refused), label_of(row.version, row.platform, row.plan_class),
                 step.text});
      any = true;
    }
  }
  if (!any) return {};
  return fmt::format("\nHosts that lack what a build of {} needs\n{}", printable(app.name),
                     table.text());
}

std::string app_text(const AppCoverage& app) {
  Table table("<<<>>>><");
  table.add({"version", "platform", "class", "able", "chosen", "speed", "unknown"});
  for (const VersionCoverage& row : app.versions) {
    table.add({version_text(row.version), row.platform, row.plan_class, with_commas(row.able.hosts),
               with_commas(row.chosen.hosts), speed_text(row.chosen.flops), count_text(row.unknown),
               row.fault.empty() ? "" : "FAULTY"});
  }
  return fmt::format("\nApp {} reaches {}\n{}", printable(app.name), hosts_text(app.served.hosts),
                     table.text());
}

std::string refusals_text(std::span<const Obstacle> refusals, Detail detail) {
  if (refusals.empty()) return {};
  Table table(">><<");
  table.add({"hosts", "fail only this", "class", "condition"});
  for (const Obstacle& row : shown(refusals, detail)) {
    table.add({with_commas(row.hosts), count_text(row.only_obstacle), row.plan_class, row.text});
  }
  return "\nCommonest refusals, among hosts with the right kind of processor\n" + table.text() +
         rest_text(refusals.size(), detail);
}

std::string leaders_text(std::span<const Count> counts) {
  constexpr std::size_t named = 3;
  std::vector<std::string> parts;
  for (const Count& count : counts.first(std::min(counts.size(), named))) {
    parts.push_back(fmt::format("{} ({})", printable(count.label), with_commas(count.hosts)));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), counts.size() > named ? ", ..." : "");
}

std::string gaps_text(std::span<const Gap> gaps, Detail detail) {
  if (gaps.empty()) return {};
  std::string text = "\nHardware that gets no work\n";
  for (const Gap& gap : shown(gaps, detail)) {
    text += "  " + printable(gap.summary);
    if (gap.amount.flops > Flops{}) text += fmt::format(" ({})", to_string(gap.amount.flops));
    if (gap.idle_hosts > 0) {
      text += fmt::format("; {} with no other work", with_commas(gap.idle_hosts));
    }
    text += fmt::format("\n      {}\n      {}\n", leaders_text(gap.platforms),
                        leaders_text(gap.models));
  }
  return text + rest_text(gaps.size(), detail);
}

std::string subject_of(const FleetChange& change) {
  if (change.app.empty()) return change.after.empty() ? change.before : change.after;
  const std::string_view arrow = change.before.empty() || change.after.empty() ? "" : " -> ";
  if (change.before == change.after) {
    const std::string_view title = title_of_resource(change.resource);
    return change.after.empty() ? fmt::format("{} on the {}", change.app, title)
                                : change.app + " " + change.after;
  }
  return fmt::format("{} {}{}{}", change.app, change.before, arrow, change.after);
}

std::string changes_text(std::string_view title, std::span<const FleetChange> changes,
                         Detail detail) {
  if (changes.empty()) return {};
  const std::size_t width = hosts_text(changes.front().amount.hosts).size();
  const std::string indent(width + 4, ' ');
  std::string text = fmt::format("\n{}\n", title);
  for (const FleetChange& change : shown(changes, detail)) {
    text += fmt::format("  {:>{}}  {}", hosts_text(change.amount.hosts), width,
                        printable(subject_of(change)));
    if (change.amount.flops > Flops{}) text += ", " + to_string(change.amount.flops);
    text += fmt::format("\n{}{}\n", indent, printable(change.cause));
    for (const SampleHost& host : change.samples) {
      text += fmt::format("{}  host {}: {}\n", indent, host.id, printable(host.description));
    }
  }
  return text + rest_text(changes.size(), detail);
}

std::string steering_changes_text(std::string_view title, std::span<const SteeringChange> changes,
                                  Detail detail) {
  if (changes.empty()) return {};
  const std::size_t width = hosts_text(changes.front().hosts).size();
  const std::string indent(width + 4, ' ');
  std::string text = fmt::format("\n{}\n", title);
  for (const SteeringChange& change : shown(changes, detail)) {
    text += fmt::format("  {:>{}}  {} {}\n{}{}\n", hosts_text(change.hosts), width,
                        printable(change.app), printable(change.version), indent,
                        printable(change.reason));
    if (change.left_without > 0) {
      text += fmt::format("{}{} would have no other version to take its place\n", indent,
                          hosts_text(change.left_without));
    }
    if (change.failed_jobs + change.succeeded_jobs > 0) {
      text += fmt::format("{}of its latest jobs there, {} failed and {} succeeded\n", indent,
                          with_commas(change.failed_jobs), with_commas(change.succeeded_jobs));
    }
    for (const SampleHost& host : change.samples) {
      text += fmt::format("{}  host {}: {}\n", indent, host.id, printable(host.description));
    }
  }
  return text + rest_text(changes.size(), detail);
}

}  // namespace

std::string heading_of(const Extent& extent) {
  std::string text = "Fleet: " + hosts_text(extent.hosts);
  if (extent.synthetic > 0) {
    text += extent.synthetic >= extent.hosts
                ? ", all synthetic"
                : fmt::format(", {} of them synthetic", with_commas(extent.synthetic));
  }
  if (extent.estimate) {
    text +=
        fmt::format(". Figures are estimates from a sample of {}", with_commas(extent.examined));
  }
  if (extent.unreadable > 0) {
    text += fmt::format(". Damaged records left out: {}", with_commas(extent.unreadable));
  }
  return text + '\n';
}

std::string coverage_to_text(const Coverage& coverage, Detail detail) {
  Table totals("<>><");
  const auto add_total = [&](std::string name, std::uint64_t hosts, std::string note) {
    totals.add({std::move(name), with_commas(hosts), percent_text(hosts, coverage.extent.hosts),
                std::move(note)});
  };
  add_total("served", coverage.served.hosts,
            fmt::format("{} of {}", to_string(coverage.served.flops), to_string(coverage.flops)));
  add_total("unserved", coverage.unserved, "");
  add_total("unknown", coverage.unknown, "their source lacks a deciding fact");

  std::string text = heading_of(coverage.extent) + totals.text() +
                     faults_text("THE RULES", coverage.faults) + classes_text(coverage);
  if (detail == Detail::all) {
    for (const ClassCoverage& plan_class : coverage.classes) text += funnel_text(plan_class);
  }
  for (const AppCoverage& app : coverage.apps) text += app_text(app) + lacking_needs_text(app);
  return text + refusals_text(coverage.refusals, detail) + gaps_text(coverage.gaps, detail);
}

std::string diff_to_text(const Diff& diff, Detail detail) {
  struct Section {
    Effect effect;
    std::string_view title;
    std::uint64_t hosts;
  };
  Table totals("<>>");
  const auto add_total = [&](std::string_view name, std::uint64_t hosts) {
    totals.add({std::string(name), with_commas(hosts), percent_text(hosts, diff.extent.hosts)});
  };
  std::string details;
  for (const Section& section :
       {Section{Effect::lost, "Lost", diff.lost}, Section{Effect::gained, "Gained", diff.gained},
        Section{Effect::changed, "Changed", diff.changed},
        Section{Effect::unknown, "Unknown", diff.unknown}}) {
    add_total(name_of(section.effect), section.hosts);
    const auto changes =
        std::ranges::equal_range(diff.changes, section.effect, {}, &FleetChange::effect);
    details += changes_text(section.title, {changes.begin(), changes.end()}, detail);
  }
  add_total("unaffected", diff.unaffected);
  return heading_of(diff.extent) + totals.text() + faults_text("THE OLD RULES", diff.old_faults) +
         faults_text("THE NEW RULES", diff.new_faults) + details;
}

std::string forecast_to_text(const Forecast& forecast, Detail detail) {
  Table totals("<>>");
  const auto add_total = [&](std::string_view name, std::uint64_t hosts) {
    totals.add({std::string(name), with_commas(hosts), percent_text(hosts, forecast.extent.hosts)});
  };
  std::string details;
  const auto add_section = [&](SteeringEffect effect, std::uint64_t hosts, std::string_view name,
                               std::string_view title) {
    add_total(name, hosts);
    const auto changes =
        std::ranges::equal_range(forecast.changes, effect, {}, &SteeringChange::effect);
    details += steering_changes_text(title, {changes.begin(), changes.end()}, detail);
  };
  add_total("would lose all work", forecast.stranded);
  add_section(SteeringEffect::withheld, forecast.withheld, "would lose a version",
              "Steering would withhold");
  add_section(SteeringEffect::offered, forecast.offered, "would gain a version",
              "Steering would offer");
  add_section(SteeringEffect::told, forecast.told, "would get a longer command line",
              "Steering would add to the command line");
  add_section(SteeringEffect::unsteerable, forecast.unsteerable, "would keep a refused version",
              "Steering cannot withhold these, because they have no plan class");
  add_total("unaffected", forecast.unaffected);
  if (forecast.not_judged > 0) add_total("not known from a scheduler request", forecast.not_judged);

  std::string text =
      heading_of(forecast.extent) + totals.text() + faults_text("THE RULES", forecast.faults);
  if (!forecast.objections.empty()) text += "\nSTEERING CANNOT START YET\n";
  for (const std::string& objection : forecast.objections) {
    text += fmt::format("  {}\n", printable(objection));
  }
  return text + details;
}

}  // namespace hostfit::server
