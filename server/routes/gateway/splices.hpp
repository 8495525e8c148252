#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hostfit::server::gateway {

/// Changes to a text that leave all its other bytes as they are.
class Splices {
 public:
  /// `text` must outlive the object, and each `part` is a view into it.
  explicit Splices(std::string_view text) : text_(text) {}

  /// Parts must not overlap. Those that start at one place are applied in the order given.
  void replace(std::string_view part, std::string with);
  void insert_before(std::string_view part, std::string what);
  /// Also takes the indentation and the line end of a part that has its lines to itself.
  void remove_lines(std::string_view part);

  [[nodiscard]] bool empty() const { return splices_.empty(); }
  [[nodiscard]] std::string applied();

 private:
  struct Splice {
    std::size_t start = 0;
    std::size_t end = 0;
    std::string text;
  };

  [[nodiscard]] std::size_t offset_of(std::string_view part) const;

  std::string_view text_;
  std::vector<Splice> splices_;
};

}  // namespace hostfit::server::gateway
