#include "doctor/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "doctor/diagnosis.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::client {
namespace {

constexpr std::size_t text_width = 80;

/// An indented paragraph. Paths are never broken, so that they can be copied.
std::string paragraph(std::string_view words) {
  const std::string safe = printable(words);
  std::string text;
  std::string line = " ";
  for (const std::string_view word : split_words(safe)) {
    if (line.size() > 1 && line.size() + word.size() >= text_width) {
      text += line + '\n';
      line.resize(1);
    }
    line.append(" ").append(word);
  }
  return text + line + '\n';
}

std::string working_device(std::string_view name, const OpenclDevice& device) {
  if (!is_usable(device)) return {};
  return fmt::format("{}: {}, through {}\n", device.verified ? "works" : "listed", printable(name),
                     printable(device.platform_name));
}

std::string as_text(const Finding& finding) {
  std::string text = fmt::format("{}: {}\n", to_string(finding.severity), to_string(finding.code));
  text += paragraph(finding.message);
  if (!finding.detail.empty()) {
    for (const std::string_view line : split(trim(finding.detail), '\n')) {
      text += fmt::format("    | {}\n", printable(line));
    }
  }
  text += paragraph("Remedy: " + finding.remedy.advice);
  const std::string& command = finding.remedy.command;
  return command.empty() ? text : fmt::format("{}    {}\n", text, printable(command));
}

}  // namespace

std::string findings_as_text(const Host& host, const std::vector<Finding>& findings) {
  std::string text;
  for (const Gpu& gpu : host.gpus) {
    if (!gpu.opencl.empty()) text += working_device(gpu.name, gpu.opencl.front());
  }
  for (const OpenclDevice& cpu : host.opencl_cpu_prop) text += working_device(cpu.name, cpu);
  if (!text.empty()) text += '\n';
  for (const Finding& finding : findings) text += as_text(finding) + '\n';

  const auto problems = std::ranges::count_if(findings, is_problem);
  if (problems == 0) return text + "No problems found.\n";
  return fmt::format("{}{} found.\n", text, counted(problems, "problem"));
}

std::string findings_as_json(const std::vector<Finding>& findings) {
  Json root;
  Json& list = root["findings"] = Json::array();
  for (const Finding& finding : findings) {
    const auto& [advice, command] = finding.remedy;
    Json& entry = list.emplace_back();
    entry["code"] = to_string(finding.code);
    entry["severity"] = to_string(finding.severity);
    entry["message"] = finding.message;
    entry["remedy"] = command.empty() ? advice : fmt::format("{} Run: {}", advice, command);
    if (!command.empty()) entry["command"] = command;
    if (!finding.detail.empty()) entry["detail"] = finding.detail;
  }
  return std::string(trim(to_json_indented(root))) + '\n';
}

}  // namespace hostfit::client
