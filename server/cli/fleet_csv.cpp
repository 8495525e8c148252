#include "cli/fleet_csv.hpp"

#include <fmt/format.h>

#include <optional>

#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string cell(std::string_view text) {
  std::string safe = printable(text);
  // A spreadsheet would run such a cell as a formula, quoted or not.
  if (trim(safe).find_first_of("=+-@") == 0) safe.insert(safe.begin(), '\'');
  // Many spreadsheets split at semicolons.
  if (safe.find_first_of(",;\"") == std::string::npos) return safe;
  return fmt::format("\"{}\"", fmt::join(split(safe, '"'), "\"\""));
}

std::string cell(std::optional<std::uint64_t> number) {
  return number ? std::to_string(*number) : "";
}

std::string cell(std::optional<Flops> speed) {
  return speed ? fmt::format("{:.0f}", speed->value) : "";
}

std::string line(const auto&... values) {
  return fmt::format("{}\r\n", fmt::join(std::array{cell(values)...}, ","));
}

struct CoverageRow {
  static constexpr std::string_view header =
      "record,app,name,resource,tag,detail,hosts,flops,unknown\r\n";

  std::string_view record, app, name, resource, tag, detail;
  std::optional<std::uint64_t> hosts;
  std::optional<Flops> flops;
  std::optional<std::uint64_t> unknown;

  [[nodiscard]] std::string text() const {
    return line(record, app, name, resource, tag, detail, hosts, flops, unknown);
  }
};

struct DiffRow {
  static constexpr std::string_view header =
      "record,app,resource,before,after,tag,detail,hosts,flops,sample_hosts\r\n";

  std::string_view record, app, resource, before, after, tag, detail;
  std::optional<std::uint64_t> hosts;
  std::optional<Flops> flops;
  std::string_view samples;

  [[nodiscard]] std::string text() const {
    return line(record, app, resource, before, after, tag, detail, hosts, flops, samples);
  }
};

template <class Row>
struct Sheet {
  std::string text{Row::header};

  void add(const Row& row) { text += row.text(); }
  void add_total(std::string_view tag, std::uint64_t hosts) {
    add({.record = "total", .tag = tag, .hosts = hosts});
  }
  void add_extent(const Extent& extent) {
    add_total("hosts", extent.hosts);
    add_total("examined", extent.examined);
    add_total("synthetic", extent.synthetic);
    add_total("unreadable", extent.unreadable);
  }
  void add_faults(std::string_view record, const std::vector<std::string>& faults) {
    for (const std::string& fault : faults) add({.record = record, .detail = fault});
  }
};

void add_class(Sheet<CoverageRow>& sheet, const ClassCoverage& row) {
  sheet.add({"class", "", row.name, row.resource, "", row.fault, row.reached.hosts,
             row.reached.flops, row.unknown});
  for (const FunnelStep& step : row.funnel) {
    sheet.add({"funnel", "", row.name, row.resource, step.tag, step.text, step.remaining,
               std::nullopt, step.unknown});
  }
}

void add_app(Sheet<CoverageRow>& sheet, const AppCoverage& app) {
  sheet.add({"app", app.name, "", "", "", "", app.served.hosts, app.served.flops, app.unknown});
  for (const VersionCoverage& row : app.versions) {
    const std::string label = label_of(row.version, row.platform, row.plan_class);
    sheet.add(
        {"able", app.name, label, "", "", row.fault, row.able.hosts, row.able.flops, row.unknown});
    for (const FunnelStep& step : row.needs) {
      sheet.add({"need", app.name, label, "", step.tag, step.text, step.refused});
    }
    sheet.add({"chosen", app.name, label, "", "", row.fault, row.chosen.hosts, row.chosen.flops});
  }
}

}  // namespace

std::string coverage_to_csv(const Coverage& coverage) {
  Sheet<CoverageRow> sheet;
  sheet.add_extent(coverage.extent);
  sheet.add_total("served", coverage.served.hosts);
  sheet.add_total("unknown", coverage.unknown);
  sheet.add_total("unserved", coverage.unserved);
  sheet.add_faults("fault", coverage.faults);
  for (const ClassCoverage& plan_class : coverage.classes) add_class(sheet, plan_class);
  for (const AppCoverage& app : coverage.apps) add_app(sheet, app);
  for (const Obstacle& row : coverage.refusals) {
    sheet.add({"refusal", "", row.plan_class, "", row.tag, row.text, row.hosts});
  }
  for (const Gap& gap : coverage.gaps) {
    sheet.add({"gap", "", "", gap.resource, name_of(gap.kind), gap.summary, gap.amount.hosts,
               gap.amount.flops});
  }
  return sheet.text;
}

std::string diff_to_csv(const Diff& diff) {
  Sheet<DiffRow> sheet;
  sheet.add_extent(diff.extent);
  sheet.add_total("gained", diff.gained);
  sheet.add_total("lost", diff.lost);
  sheet.add_total("changed", diff.changed);
  sheet.add_total("unknown", diff.unknown);
  sheet.add_total("unaffected", diff.unaffected);
  sheet.add_faults("old_fault", diff.old_faults);
  sheet.add_faults("new_fault", diff.new_faults);
  for (const FleetChange& row : diff.changes) {
    std::string ids;
    for (const SampleHost& host : row.samples) ids += fmt::format(" {}", host.id);
    sheet.add({name_of(row.effect), row.app, row.resource, row.before, row.after, row.tag,
               row.cause, row.amount.hosts, row.amount.flops, trim(ids)});
  }
  return sheet.text;
}

}  // namespace hostfit::server
