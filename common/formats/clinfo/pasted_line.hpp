#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/clinfo/labels.hpp"

namespace hostfit::clinfo {

/// A line without what forums, mail and `--raw` put around it.
std::string undecorated(std::string_view line);

/// A label and its value. Both may point into the line.
struct LabelledLine {
  Label label;
  std::string_view value;
  bool has_colon = false;
};

/// Forums collapse the spaces between label and value, so the longest label that fits is taken.
std::optional<LabelledLine> split_label(std::string_view line);

}  // namespace hostfit::clinfo
