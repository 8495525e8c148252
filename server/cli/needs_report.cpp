#include "cli/needs_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/table.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

std::string feature_lines(std::string_view tag, const std::vector<std::string>& features) {
  if (features.empty()) return {};
  std::string lines;
  for (const std::string& feature : features) {
    lines += fmt::format("  <cpu_feature>{}</cpu_feature>\n", feature);
  }
  return fmt::format("<{0}>\n{1}</{0}>\n", tag, lines);
}

std::string version_xml_lines(const binaries::Emulated& tried) {
  return feature_lines("needs", tried.features) + feature_lines("does_not_need", tried.disproved);
}

std::string indented_lines(std::string_view lines, std::string_view indent) {
  std::string text;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) text += fmt::format("{}{}\n", indent, line);
  }
  return text;
}

std::string tried_text(const binaries::Emulated& tried) {
  std::string text;
  for (const binaries::Emulated::Run& run : tried.runs) {
    text += fmt::format("  On {} it {}.\n", run.cpu, run.ending);
  }
  if (!tried.disproved.empty()) {
    text += fmt::format(
        "  It ran without what hosts are now refused for: {}.\n"
        "  If real tasks can do the same, add this to version.xml:\n{}",
        fmt::join(tried.disproved, ", "),
        indented_lines(feature_lines("does_not_need", tried.disproved), "    "));
  }
  if (!tried.doubt.empty()) {
    return text + fmt::format("  Nothing {}was settled: {}.\n",
                              tried.disproved.empty() ? "" : "more ", tried.doubt);
  }
  if (tried.features.empty()) return text + "  These runs needed none of the CPU features.\n";
  return text + "  To enforce what these runs needed, add this to version.xml:\n" +
         indented_lines(feature_lines("needs", tried.features), "    ");
}

std::string cost_text(const NeedCosts& costs, std::size_t index) {
  const std::optional<std::uint64_t> lacking = costs.lacking[index];
  if (!lacking || costs.hosts == 0) return "-";
  return fmt::format("{:.1f}%",
                     100 * static_cast<double>(*lacking) / static_cast<double>(costs.hosts));
}

}  // namespace

std::string needs_text(const NeedsReport& report) {
  std::string text = fmt::format("{}: {}\n", printable(report.path), report.kind);
  Table table(report.costs ? "<<><" : "<<<");
  for (std::size_t index = 0; const Need& need : report.needs.needs) {
    std::vector<std::string> cells{need.certain ? "certain" : "possible", to_string(need)};
    if (report.costs) cells.push_back(cost_text(*report.costs, index++));
    cells.push_back((need.file == report.main_file ? "" : need.file + ": ") + need.evidence);
    table.add(std::move(cells));
  }
  text += table.text();
  if (report.needs.needs.empty()) text += "  No need was found.\n";
  if (report.costs) {
    text += fmt::format("  The shares are of the {} that could otherwise be sent it.\n",
                        counted(report.costs->hosts, "host"));
  }
  for (const binaries::Remark& remark : report.needs.remarks) {
    text += fmt::format("  {} {}.\n", printable(remark.file), printable(remark.text));
  }
  return report.tried ? text + tried_text(*report.tried) : text;
}

std::string needs_json(const NeedsReport& report) {
  Json line{{"path", report.path},
            {"kind", report.kind},
            {"needs", Json::array()},
            {"remarks", Json::array()}};
  for (std::size_t index = 0; const Need& need : report.needs.needs) {
    Json each{{"need", traits_of(need.kind).name},
              {"value", need.value.empty() ? Json() : Json(need.value)},
              {"certain", need.certain},
              {"text", to_string(need)},
              {"file", need.file},
              {"evidence", need.evidence}};
    if (report.costs) {
      const std::optional<std::uint64_t> lacking = report.costs->lacking[index++];
      each["hosts_lacking"] = lacking ? Json(*lacking) : Json();
    }
    line["needs"].push_back(std::move(each));
  }
  for (const binaries::Remark& remark : report.needs.remarks) {
    line["remarks"].push_back(
        {{"file", remark.file}, {"message", remark.file + " " + remark.text}});
  }
  if (report.costs) line["hosts"] = report.costs->hosts;
  if (const auto& tried = report.tried) {
    Json runs = Json::array();
    for (const auto& run : tried->runs) runs.push_back({{"cpu", run.cpu}, {"ending", run.ending}});
    line["tried"] = {{"runs", std::move(runs)},
                     {"doubt", tried->doubt.empty() ? Json() : Json(tried->doubt)},
                     {"cpu_features", tried->features},
                     {"disproved", tried->disproved},
                     {"version_xml", version_xml_lines(*tried)}};
  }
  return to_json_line(line) + "\n";
}

}  // namespace hostfit::server
