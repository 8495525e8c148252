#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace hostfit::cli {

/// "label [#####...............]  25% figures", at most `columns` wide. The label gives way first.
std::string progress_line(std::string_view label, double share, std::string_view figures,
                          std::size_t columns);

/// One line of standard error, redrawn in place and wiped with the object. Draws nothing unless
/// that is a terminal, or when `columns` is 0.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label, std::size_t columns = 80);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `share` runs from 0 to 1.
  void show(double share, std::string_view figures);
  /// Makes way for a message.
  void clear() noexcept;

 private:
  std::string label_;
  std::size_t columns_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace hostfit::cli
