#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"
#include "hostfit/plan_classes/context.hpp"

namespace hostfit::engine {

/// A CPU feature that a class asks for.
struct Feature {
  std::string word;
  std::optional<std::size_t> bit;  ///< Set for the well-known ones.

  /// The corrected dialect takes any case and any client's spelling.
  static Feature named(std::string_view word, Dialect dialect);
};

/// Linux's spelling of a feature.
std::string standard_spelling(std::string_view word);

/// The features of one CPU: well-known ones as bits, the rest left in the host's text. The
/// corrected dialect adds those that the listed ones, or the platform, imply.
class CpuFeatures {
 public:
  using Bits = std::bitset<256>;

  CpuFeatures() = default;
  CpuFeatures(const Host& host, Dialect dialect);

  [[nodiscard]] bool has(const Feature& feature) const {
    return feature.bit ? bits_[*feature.bit] : has_rare(feature.word);
  }
  /// 1 to 4, or 0 when the features fall short of x86-64's baseline.
  [[nodiscard]] int x86_64_level() const;
  [[nodiscard]] bool has_vm_extensions() const;

 private:
  [[nodiscard]] bool has_rare(std::string_view word) const;

  Bits bits_;
  bool runs_x86_64_ = false;
  std::string_view list_;
  std::string_view in_model_;  ///< Version 5 clients put the list in the model's brackets.
};

}  // namespace hostfit::engine
