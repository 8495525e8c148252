#include "formats/survey_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/host_json.hpp"
#include "formats/host_limits.hpp"
#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

/// Extensions are most of a device's text, and like cards have the same.
constexpr std::string_view same_extensions = "=";

void for_each_opencl_device(Host& host, const auto& visit) {
  std::ranges::for_each(host.opencl_cpu_prop, visit);
  for (Gpu& gpu : host.gpus) std::ranges::for_each(gpu.opencl, visit);
}

/// The client's own request says all the rest, and says it afresh at each call.
Host surveyed_part_of(Host host) {
  Host part;
  part.cpu.physical_cores = host.cpu.physical_cores;
  part.opencl_cpu_prop = std::move(host.opencl_cpu_prop);
  part.gpus = std::move(host.gpus);
  part.drivers = std::move(host.drivers);
  part.libraries = std::move(host.libraries);
  part.findings = std::move(host.findings);
  part.client.project_url = std::move(host.client.project_url);
  return part;
}

std::string survey_line_of(Host host) {
  std::string before;
  for_each_opencl_device(host, [&](OpenclDevice& device) {
    const bool is_same = !before.empty() && device.extensions == before;
    before = device.extensions;
    if (is_same) device.extensions = same_extensions;
  });
  std::string line(survey_mark);
  for (const char c : host_to_json(host).dump(-1, ' ', true, Json::error_handler_t::replace)) {
    if (c == '<' || c == '>' || c == '&') {
      line += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      line += c;
    }
  }
  return line + '\n';
}

}  // namespace

std::string write_survey_report(const Host& host) {
  Host part = surveyed_part_of(host);
  std::string line = survey_line_of(part);
  if (line.size() > max_survey_report_bytes && part.findings.size() > 1) {
    part.findings.resize(1);
    line = survey_line_of(part);
  }
  if (line.size() > max_survey_report_bytes) {
    part.gpus.clear();
    line = survey_line_of(part);
  }
  if (line.size() > max_survey_report_bytes) {
    throw InputError("this machine's description is larger than a job can report");
  }
  return line;
}

std::optional<Host> read_survey_report(std::string_view job_output) {
  const std::size_t start = job_output.rfind(survey_mark);
  if (start == std::string_view::npos) return std::nullopt;
  std::string_view line = job_output.substr(start + survey_mark.size());
  line = line.substr(0, line.find_first_of("\n<"));
  if (line.size() > max_survey_report_bytes) return std::nullopt;
  try {
    Host host = surveyed_part_of(read_host_json(line, "survey"));
    std::string before;
    for_each_opencl_device(host, [&](OpenclDevice& device) {
      if (device.extensions == same_extensions) device.extensions = before;
      before = device.extensions;
    });
    hold_to_limits(host);
    return host;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool is_plain_library_name(std::string_view name) {
  constexpr std::size_t longest = 100;
  const auto is_plain = [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || contains("._+-", {&c, 1});
  };
  return !name.empty() && name.size() <= longest && name.front() != '.' &&
         std::ranges::all_of(name, is_plain);
}

}  // namespace hostfit
