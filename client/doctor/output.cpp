#include "doctor/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "doctor/boinc_gpus.hpp"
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

std::string_view word_for(BoincUse use) {
  if (use == BoincUse::used) return "used";
  return use == BoincUse::ignored ? "ignored" : "unused";
}

std::string boinc_as_text(const Host& host, const BoincInspection& boinc) {
  if (!boinc.is_present()) return "BOINC: no data folder was found; --boinc-dir can name it\n";
  const BoincRunner& runner = boinc.runner;
  std::string text = "BOINC: " + printable(boinc.folder);
  if (!runner.unit.empty()) text += ", service " + printable(runner.unit);
  if (!runner.user.empty()) text += ", user " + printable(runner.user);
  text += '\n';
  if (boinc.looks_for_no_gpus()) return text + "  It does not look for devices.\n";
  if (!boinc.seen) {
    const bool is_new = !boinc.has_run() && boinc.unreadable.empty() && boinc.warnings.empty();
    return text + (is_new ? "  It has not run yet.\n" : "  What it found is unknown.\n");
  }
  const std::vector<BoincGpu> gpus = boinc_gpus_of(boinc, host);
  if (gpus.empty()) text += "  It found no GPU when it last started.\n";
  for (const BoincGpu& gpu : gpus) {
    text += fmt::format("  {}: {}\n", word_for(gpu.use), printable(gpu.title()));
  }
  for (const OpenclDevice& cpu : boinc.seen->opencl_cpu_prop) {
    text += fmt::format("  found: OpenCL on the CPU, from {}\n", printable(cpu.platform_vendor));
  }
  return text;
}

Json boinc_as_json(const Host& host, const BoincInspection& boinc) {
  Json json;
  if (!boinc.is_present()) return json;
  json["folder"] = boinc.folder;
  if (!boinc.runner.unit.empty()) json["service"] = boinc.runner.unit;
  if (!boinc.runner.user.empty()) json["user"] = boinc.runner.user;
  json["warnings"] = boinc.warnings;
  if (!boinc.seen) return json;
  Json& list = json["gpus"] = Json::array();
  for (const BoincGpu& gpu : boinc_gpus_of(boinc, host)) {
    Json& entry = list.emplace_back();
    entry["resource"] = resource_name(*gpu.seen);
    entry["number"] = gpu.number;
    entry["name"] = gpu.seen->name;
    entry["use"] = word_for(gpu.use);
  }
  return json;
}

}  // namespace

std::string findings_as_text(const Host& host, const BoincInspection& boinc,
                             const std::vector<Finding>& findings) {
  std::string text;
  for (const Gpu& gpu : host.gpus) {
    if (!gpu.opencl.empty()) text += working_device(gpu.name, gpu.opencl.front());
    if (gpu.cuda && std::ranges::none_of(gpu.opencl, is_usable)) {
      text += fmt::format("listed: {}, through CUDA\n", printable(gpu.name));
    }
  }
  for (const OpenclDevice& cpu : host.opencl_cpu_prop) text += working_device(cpu.name, cpu);
  text += boinc_as_text(host, boinc) + '\n';
  for (const Finding& finding : findings) text += as_text(finding) + '\n';

  const auto problems = std::ranges::count_if(findings, is_problem);
  if (problems == 0) return text + "No problems found.\n";
  return fmt::format("{}{} found.\n", text, counted(problems, "problem"));
}

std::string findings_as_json(const Host& host, const BoincInspection& boinc,
                             const std::vector<Finding>& findings) {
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
    if (!finding.resources.empty()) entry["resources"] = finding.resources;
  }
  root["boinc"] = boinc_as_json(host, boinc);
  return std::string(trim(to_json_indented(root))) + '\n';
}

}  // namespace hostfit::client
