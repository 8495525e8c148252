#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace hostfit::fuzz {

/// A parser, with whatever uses its result. It may refuse its input with `InputError`; any other
/// exception, a crash, a hang or a sanitizer's report is a finding.
struct Target {
  std::string_view name;
  void (*feed)(std::string_view input);
  /// Folders of first inputs, from the top of the checkout, beside its own in fuzz/seeds.
  std::vector<std::string_view> seeds;
};

/// The targets of every NAME_targets.cpp in this folder.
std::vector<Target> all_targets();

/// The target's folders of first inputs that exist below `checkout`.
std::vector<std::filesystem::path> seed_folders(const Target& target,
                                                const std::filesystem::path& checkout);

/// False when the target refuses the input.
bool accepts(const Target& target, std::string_view input);

/// Makes a finding of a broken promise.
void require(bool holds, const char* promise);

}  // namespace hostfit::fuzz
