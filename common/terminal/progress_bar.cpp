#include "terminal/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "support/text.hpp"

namespace hostfit::cli {
namespace {

constexpr std::size_t bar_width = 20;
constexpr std::chrono::milliseconds frame{100};
constexpr const char* wipe_line = "\r\x1b[K";

}  // namespace

std::string progress_line(std::string_view label, double share, std::string_view figures,
                          std::size_t columns) {
  share = std::clamp(share, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(share * bar_width), '#');
  const std::string bar =
      fmt::format(" [{:.<{}}] {:3}% {}", filled, bar_width, static_cast<int>(100 * share), figures);
  const std::size_t room = columns - std::min(columns, bar.size());
  return fmt::format("{:.{}}{:.{}}", printable(label), room, bar, columns);
}

ProgressBar::ProgressBar(std::string_view label, std::size_t columns)
    : label_(label), columns_(isatty(STDERR_FILENO) != 0 ? columns : 0) {}

void ProgressBar::show(double share, std::string_view figures) {
  const auto now = std::chrono::steady_clock::now();
  if (columns_ == 0 || (now < next_drawing_ && share < 1)) return;
  next_drawing_ = now + frame;
  // Writing in the last column would wrap the line.
  std::fputs((wipe_line + progress_line(label_, share, figures, columns_ - 1)).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::clear() noexcept {
  if (drawn_) std::fputs(wipe_line, stderr);
  drawn_ = false;
}

}  // namespace hostfit::cli
