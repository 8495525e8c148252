#include "formats/clinfo/pasted_line.hpp"

#include <algorithm>
#include <vector>

#include "formats/opencl/queries.hpp"
#include "formats/pasted_text.hpp"
#include "support/text.hpp"

namespace hostfit::clinfo {
namespace {

Role role_of(const opencl::Query& row) {
  const bool has_flags =
      row.shape == opencl::Shape::precision_bits || row.shape == opencl::Shape::execution_bits;
  return has_flags ? Role::flags_start : Role::device_fact;
}

/// Of two labels with the same words, the first counts, so the layout's own come first.
const std::vector<Label>& all_labels() {
  static const std::vector<Label> labels = [] {
    std::vector<Label> all(layout_labels.begin(), layout_labels.end());
    for (const opencl::Query& row : opencl::platform_queries) {
      all.push_back({row.label, Role::platform_fact, row.name});
    }
    for (const opencl::Query& row : opencl::device_queries) {
      for (const std::string_view words : {row.label, row.amd_label}) {
        if (!words.empty()) all.push_back({words, role_of(row), row.name});
      }
    }
    return all;
  }();
  return labels;
}

/// What follows `words` at the start of `line`. Any run of white space stands for one space.
std::optional<std::string_view> after_words(std::string_view line, std::string_view words) {
  for (const char expected : words) {
    if (line.empty()) return std::nullopt;
    if (expected == ' ' && is_space(line.front())) {
      line = trim(line);
    } else if (to_lower(line.front()) == to_lower(expected)) {
      line.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  const bool whole = words.ends_with(':') || line.empty() || line[0] == ':' || is_space(line[0]);
  return whole ? std::optional(line) : std::nullopt;
}

/// `--raw` labels each answer with the name of its query.
std::optional<LabelledLine> split_raw_label(std::string_view line) {
  const std::string_view query = line.substr(0, line.find_first_of(" \t"));
  const bool of_platform = query.starts_with("CL_PLATFORM_");
  if (!of_platform && !query.starts_with("CL_DEVICE_") && query != "CL_DRIVER_VERSION") {
    return std::nullopt;
  }
  return LabelledLine{{query, of_platform ? Role::platform_fact : Role::device_fact, query},
                      trim(line.substr(query.size()))};
}

}  // namespace

std::string undecorated(std::string_view line) {
  const std::string plain = without_markup(line);
  std::string_view rest = plain;
  // "[POCL/0]" says whose answer it is, which the order of the lines says too.
  const std::size_t bracket = rest.find(']');
  if (rest.starts_with('[') && bracket != std::string_view::npos) rest.remove_prefix(bracket + 1);
  return std::string(trim(rest));
}

std::optional<LabelledLine> split_label(std::string_view line) {
  if (line.empty()) return std::nullopt;
  std::optional<LabelledLine> best;
  for (const Label& label : all_labels()) {
    if (best && label.words.size() <= best->label.words.size()) continue;
    const std::optional<std::string_view> rest = after_words(line, label.words);
    if (!rest) continue;
    const bool colon = rest->starts_with(':');
    best = {label, trim(rest->substr(colon ? 1 : 0)), colon};
  }
  return best ? best : split_raw_label(line);
}

}  // namespace hostfit::clinfo
