#include "routes/gateway/splices.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace hostfit::server::gateway {

std::size_t Splices::offset_of(std::string_view part) const {
  return static_cast<std::size_t>(std::to_address(part.begin()) - std::to_address(text_.begin()));
}

void Splices::replace(std::string_view part, std::string with) {
  splices_.push_back({offset_of(part), offset_of(part) + part.size(), std::move(with)});
}

void Splices::insert_before(std::string_view part, std::string what) {
  replace(part.substr(0, 0), std::move(what));
}

void Splices::remove_lines(std::string_view part) {
  const std::size_t start = offset_of(part);
  const std::size_t end = start + part.size();
  const std::size_t before = text_.substr(0, start).find_last_not_of(" \t");
  const std::size_t after = text_.find_first_not_of(" \t\r", end);
  const bool has_own_lines = before != std::string_view::npos && text_[before] == '\n' &&
                             after != std::string_view::npos && text_[after] == '\n';
  splices_.push_back(has_own_lines ? Splice{before + 1, after + 1} : Splice{start, end});
}

std::string Splices::applied() {
  std::ranges::stable_sort(splices_, {}, &Splice::start);
  std::size_t most_bytes = text_.size();
  for (const Splice& splice : splices_) most_bytes += splice.text.size();
  std::string result;
  result.reserve(most_bytes);
  std::size_t copied = 0;
  for (const Splice& splice : splices_) {
    if (splice.start > copied) result += text_.substr(copied, splice.start - copied);
    result += splice.text;
    copied = std::max(copied, splice.end);
  }
  result += text_.substr(copied);
  return result;
}

}  // namespace hostfit::server::gateway
